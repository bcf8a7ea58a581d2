"""Every pair of methods over many tasks, each by the test that its runs allow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from evo.errors import InputError
from evo.studies.comparison import inference
from evo.studies.comparison.aggregates import Estimate
from evo.studies.comparison.pairs import judged, tested
from evo.studies.comparison.ranks import stratified_test
from evo.studies.comparison.samples import Design, Pair, Sample
from evo.studies.comparison.suite_scores import SuiteScores
from evo.support.arrays import Floats

STRATIFIED, OVER_TASKS = "stratified rank test", "Wilcoxon test"
SHARE, STANDARDIZED, RELATIVE = "share of runs beaten", "standardized score", "relative difference"


def compare_methods(scores: SuiteScores, design: Design) -> list[Pair]:
    design = replace(design, lower_is_better=False)  # The scores are turned already.
    couples = list(combinations(scores.methods, 2))
    return judged([_compare(scores, a, b, design, len(couples)) for a, b in couples], design.alpha)


def _compare(scores: SuiteScores, first: str, second: str, design: Design, count: int) -> Pair:
    tasks = scores.shared(first, second)
    if not tasks:
        raise InputError(f"{first} and {second} have no task in common. Leave one of them out.")
    sides = [scores.samples(method, tasks) for method in (first, second)]
    runs = [(a.scores, b.scores) for a, b in zip(*sides, strict=True)]
    ranked = stratified_test(runs)
    n = min(sum(len(sample.scores) for sample in side) for side in sides)
    lead = 2 * ranked.probability - 1
    pair = Pair(first, second, n, lead, measure=SHARE)
    has_runs = n > len(tasks)
    if design.withheld or not (has_runs or len(tasks) > 1):
        return pair
    if not has_runs:
        pair = _by_task(pair, scores, design, count)
    elif scores.linked:
        pair = _by_run(pair, sides, design, count)
    else:
        low, high = inference.t_interval(lead, 2 * ranked.error, ranked.freedom, 1 - design.alpha)
        pair = replace(
            pair,
            interval=_within_one(low, high),
            t_p=ranked.t_p,
            rank_p=ranked.rank_p,
            test=STRATIFIED,
            holm_p=max(ranked.rank_p, ranked.t_p),
            winner=first if lead > 0 else second,
        )
    return replace(pair, probability_of_improvement=ranked.probability)


def _within_one(low: float, high: float) -> tuple[float, float]:
    return max(low, -1.0), min(high, 1.0)


def _by_run(pair: Pair, sides: Sequence[Sequence[Sample]], design: Design, count: int) -> Pair:
    """A run counts once, by its mean over the tasks, each in units of its own deviation."""
    runs = [defaultdict[str, list[float]](list) for _ in sides]
    for samples in zip(*sides, strict=True):
        pooled = np.concatenate([sample.scores for sample in samples])
        for own, sample in zip(runs, samples, strict=True):
            standardized = (sample.scores - pooled.mean()) / (pooled.std() or 1)
            keys = sample.keys or map(str, range(len(standardized)))
            for key, value in zip(keys, standardized.tolist(), strict=True):
                own[key].append(value)
    a, b = (np.array([np.mean(own[key]) for key in sorted(own)]) for own in runs)
    design = replace(design, paired=design.paired and runs[0].keys() == runs[1].keys())
    return tested(replace(pair, measure=STANDARDIZED), a, b, design, count)


def _by_task(pair: Pair, scores: SuiteScores, design: Design, count: int) -> Pair:
    """A task counts once, in Wilcoxon's test (Demšar, 2006)."""
    a, b = scores.means((pair.a, pair.b), scores.shared(pair.a, pair.b))
    sizes = (np.abs(a) + np.abs(b)) / 2
    # Task by task, since what is rounding noise on one scale is a difference on another.
    plain = change = inference.rounded(a - b, sizes)
    measure = "normalized score" if scores.normalized else "score"
    if not (scores.normalized or scores.within_unit_range):
        measure = RELATIVE
        change = inference.rounded((a - b) / np.where(sizes, sizes, 1), np.ones_like(sizes))
    p, ranks = inference.wilcoxon_p(change), inference.signed_ranks(change)

    def estimated(values: Floats, name: str) -> Pair:
        zeros, paired = np.zeros_like(values), replace(design, paired=True)
        return tested(replace(pair, measure=name), values, zeros, paired, count)

    result = estimated(change, measure)
    assert result.interval is not None
    if p < design.alpha and min(end * ranks.sum() for end in result.interval) <= 0:
        # The mean is too uncertain, so the figure is of what the test saw (Kerby, 2014).
        result = estimated(ranks / np.abs(ranks).mean(), "signed rank")
        assert result.interval is not None
        result = replace(result, interval=_within_one(*result.interval))
    return replace(result, test=OVER_TASKS, holm_p=p, rank_p=inference.wilcoxon_p(plain))


@dataclass(frozen=True)
class SuiteFigures:
    scores: SuiteScores
    design: Design
    pairs: list[Pair]
    aggregates: dict[str, dict[str, Estimate]]
    """By method, over the tasks that all methods have. There are none without scales."""
