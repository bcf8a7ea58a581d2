"""Rank statistics over many tasks. Ranks are taken within a task, so its scale has no say."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from evo.studies.comparison import exact
from evo.studies.comparison.inference import satterthwaite
from evo.studies.comparison.samples import Sample
from evo.support.arrays import Floats

MOST_RUNS_FOR_EXACT, MOST_SUMS_FOR_EXACT = 24, 20_000


class Stratified(NamedTuple):
    probability: float
    """That a run of a beats one of b on a task drawn at random. A tie counts half."""
    error: float
    freedom: float
    rank_p: float
    """Van Elteren's (1960), with the same weight for every task."""
    t_p: float
    """Brunner and Munzel's (2000), which allows for unequal spreads but not for tiny samples."""


def stratified_test(tasks: Sequence[tuple[Floats, Floats]]) -> Stratified:
    placements = [_beaten(*sides) for a, b in tasks for sides in ((a, b), (b, a))]
    lead = float(sum(shares.mean() - 0.5 for shares in placements[::2]))
    # A single run gets the largest variance that a share can have.
    variances = np.array([p.var(ddof=1) / len(p) if len(p) > 1 else 0.25 for p in placements])
    freedom = satterthwaite(variances, np.array([max(len(p) - 1.0, 1) for p in placements]))
    ranks = [stats.rankdata(np.concatenate(sides)) for sides in tasks]
    null = sum(
        task.var(ddof=1) / (len(task) * len(a) * len(b))
        for task, (a, b) in zip(ranks, tasks, strict=True)
    )
    rank_p = _exact_p(ranks, [len(a) for a, _ in tasks]) if null else 1.0
    if rank_p is None:
        rank_p = float(2 * stats.norm.sf(abs(lead) / math.sqrt(null)))
    spread = math.sqrt(variances.sum())
    t_p = float(2 * stats.t.sf(abs(lead) / spread, freedom)) if spread else rank_p
    error = max(spread, math.sqrt(null)) / len(tasks)
    return Stratified(0.5 + lead / len(tasks), error, freedom, rank_p, t_p)


def _beaten(own: Floats, others: Floats) -> Floats:
    """The share of the others that each run beats."""
    ordered = np.sort(others)
    return (ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")) / (
        2 * len(others)
    )


def _exact_p(ranks: Sequence[Floats], sizes: Sequence[int]) -> float | None:
    """Over all ways to deal each task's ranks to the sides; None where they are too many."""
    couples = [size * (len(task) - size) for task, size in zip(ranks, sizes, strict=True)]
    grid = math.lcm(*couples)
    if max(map(len, ranks)) > MOST_RUNS_FOR_EXACT or 2 * grid * len(ranks) > MOST_SUMS_FOR_EXACT:
        return None
    distributions, observed = [], 0
    for task, size, count in zip(ranks, sizes, couples, strict=True):
        doubled, least, stride = np.rint(2 * task).astype(int), size * (size + 1), grid // count
        chances = exact.subset_sums(tuple(sorted(doubled.tolist())), size)[least:]
        distributions.append(np.bincount(stride * np.arange(len(chances)), chances).astype(float))
        observed += stride * (int(doubled[:size].sum()) - least)
    return exact.sum_p(distributions, observed)


def concordance_p(methods: Iterable[Iterable[Sample]]) -> float:
    """Whether runs of one name rank alike on all tasks: Friedman's (1937) statistics, summed."""
    statistic, freedom = 0.0, 0
    for tasks in methods:
        runs = defaultdict[str, list[float]](list)
        for sample in tasks:
            if sample.keys and len(sample.keys) > 1:
                ranks = stats.rankdata(sample.scores) / (len(sample.keys) + 1) - 0.5
                for key, rank in zip(sample.keys, ranks.tolist(), strict=True):
                    runs[key].append(rank)
        repeated = [own for own in runs.values() if len(own) > 1]
        if squares := sum(rank**2 for own in repeated for rank in own):
            statistic += (len(repeated) - 1) * sum(sum(own) ** 2 for own in repeated) / squares
            freedom += len(repeated) - 1
    return float(stats.chi2.sf(statistic, freedom)) if freedom else 1.0


def mean_ranks(scores: Floats) -> Floats:
    """From [method, task]; the highest score has rank 1."""
    return np.asarray(stats.rankdata(-scores, axis=0).mean(axis=1))


def friedman_p(scores: Floats) -> float:
    """From [method, task], for three or more methods."""
    return float(stats.friedmanchisquare(*scores).pvalue) if np.ptp(scores, axis=0).any() else 1.0
