"""Every pair of samples, tested and judged."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import stats

from evo.errors import InputError
from evo.studies.comparison import inference
from evo.studies.comparison.samples import Design, Pair, Sample, match
from evo.support.arrays import Floats

MAX_SAMPLES = 30
LARGEST_SCORE = 1e150


def compare_pairs(samples: Sequence[Sample], design: Design) -> tuple[list[Pair], list[str]]:
    """The pairs, and notes on the scores that found no partner."""
    check_count(samples)
    check_scores(samples, fewest=1 if design.withheld or design.unit == "run" else 2)
    couples = list(combinations(samples, 2))
    earned = [not design.withheld and min(len(a.scores), len(b.scores)) > 1 for a, b in couples]
    pairs, notes = [], []
    for (first, second), is_earned in zip(couples, earned, strict=True):
        a, b = first.scores, second.scores
        if is_earned and design.paired:
            a, b, unmatched = match(first, second)
            notes += unmatched
        pair = Pair(first.name, second.name, min(len(a), len(b)), float(a.mean() - b.mean()))
        pairs.append(tested(pair, a, b, design, sum(earned)) if is_earned else pair)
    return judged(pairs, design.alpha), notes


def tested(pair: Pair, a: Floats, b: Floats, design: Design, comparisons: int) -> Pair:
    """Until it is `judged`, `holm_p` is uncorrected and `winner` is the side that is ahead."""
    tests = (inference.paired_tests if design.paired else inference.unpaired_tests)(a, b)
    shapes = [inference.differences(a, b)] if design.paired else [a, b]
    normality = [p for p in map(inference.normality_p, shapes) if p is not None]
    difference = float(shapes[0].mean() if design.paired else a.mean() - b.mean())
    level, higher = 1 - design.alpha, tests.probability_higher
    if tests.deciding.endswith("t-test") or not inference.are_outcomes(a, b):
        interval = inference.t_interval(difference, tests.standard_error, tests.freedom, level)
    else:
        interval = inference.outcomes_interval(a, b, level, paired=design.paired)
    return replace(
        pair,
        n=min(len(a), len(b)),
        mean_difference=difference,
        interval=interval,
        t_p=tests.t_p,
        rank_p=tests.rank_p,
        test=tests.deciding,
        holm_p=tests.deciding_p,
        winner=pair.a if (difference < 0) == design.lower_is_better else pair.b,
        effect_size=tests.effect_size,
        probability_of_improvement=1 - higher if design.lower_is_better else higher,
        normality_p=min(normality, default=None),
        detectable_difference=tests.detectable(design.alpha / comparisons),
    )


def judged(pairs: Sequence[Pair], alpha: float) -> list[Pair]:
    """With Holm's correction over the tested pairs, and intervals that agree with the verdicts."""
    corrected = iter(inference.holm([pair.holm_p for pair in pairs if pair.holm_p is not None]))
    return [pair if pair.holm_p is None else _judge(pair, next(corrected), alpha) for pair in pairs]


def _judge(pair: Pair, holm_p: float, alpha: float) -> Pair:
    assert pair.interval is not None and pair.holm_p is not None
    low, high = pair.interval
    if holm_p >= alpha:
        return replace(pair, holm_p=holm_p, winner=None, interval=(min(low, 0.0), max(high, 0.0)))
    if low <= 0 <= high:  # The exact test is sharper, so its p gives the end (Miettinen, 1976).
        share = float(stats.norm.isf(alpha / 2) / stats.norm.isf(pair.holm_p / 2))
        end = pair.mean_difference * (1 - share)
        low, high = (end, high) if pair.mean_difference > 0 else (low, end)
    return replace(pair, holm_p=holm_p, interval=(low, high))


def check_count(samples: Sequence[object]) -> None:
    if not 2 <= len(samples) <= MAX_SAMPLES:
        raise InputError(
            f"A comparison takes 2 to {MAX_SAMPLES} sets of scores, and this has {len(samples)}."
        )


def check_scores(samples: Sequence[Sample], fewest: int) -> None:
    names = [sample.name for sample in samples]
    for sample in samples:
        if names.count(sample.name) > 1:
            raise InputError(f"Two sets of scores are named {sample.name!r}. Rename one.")
        if len(sample.scores) < fewest:
            raise InputError(
                f"{sample.name} has {len(sample.scores)} score; a test needs 2 or more."
            )
        if not (np.abs(sample.scores) < LARGEST_SCORE).all():
            raise InputError(f"{sample.name} has a score that is NaN or beyond {LARGEST_SCORE}.")
