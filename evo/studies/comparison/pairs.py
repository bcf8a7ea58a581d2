"""Every pair of samples, tested and judged."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evo.errors import InputError
from evo.studies.comparison import inference
from evo.studies.comparison.samples import Design, Matched, Pair, Sample, match

MAX_SAMPLES = 30
LARGEST_SCORE = 1e150


def compare_pairs(samples: Sequence[Sample], design: Design) -> tuple[list[Pair], list[str]]:
    """The pairs, and notes on the scores that found no partner."""
    _check(samples)
    couples = list(combinations(samples, 2))
    data = [match(a, b) if design.paired else Matched(a.scores, b.scores, []) for a, b in couples]
    test = inference.paired_tests if design.paired else inference.unpaired_tests
    results = [test(a, b) for a, b, _ in data]
    corrected = inference.holm([result.deciding_p for result in results])
    pairs = []
    for (first, second), (a, b, _), tests, holm_p in zip(
        couples, data, results, corrected, strict=True
    ):
        shapes = [inference.differences(a, b)] if design.paired else [a, b]
        normality = [p for p in map(inference.normality_p, shapes) if p is not None]
        difference = float(shapes[0].mean() if design.paired else np.mean(a) - np.mean(b))
        better = first if (difference < 0) == design.lower_is_better else second
        higher = tests.probability_higher
        pairs.append(
            Pair(
                a=first.name,
                b=second.name,
                n=min(len(a), len(b)),
                mean_difference=difference,
                interval=inference.difference_interval(
                    a, b, tests, 1 - design.alpha, paired=design.paired
                ),
                t_p=tests.t_p,
                rank_p=tests.rank_p,
                test=tests.deciding,
                holm_p=holm_p,
                winner=better.name if holm_p < design.alpha else None,
                effect_size=tests.effect_size,
                probability_of_improvement=1 - higher if design.lower_is_better else higher,
                normality_p=min(normality, default=None),
                detectable_difference=tests.detectable(design.alpha / len(couples)),
            )
        )
    return pairs, [note for matched in data for note in matched.notes]


def _check(samples: Sequence[Sample]) -> None:
    if not 2 <= len(samples) <= MAX_SAMPLES:
        raise InputError(
            f"A comparison takes 2 to {MAX_SAMPLES} sets of scores, and this has {len(samples)}."
        )
    names = [sample.name for sample in samples]
    for sample in samples:
        if names.count(sample.name) > 1:
            raise InputError(f"Two sets of scores are named {sample.name!r}. Rename one.")
        if len(sample.scores) < 2:
            raise InputError(
                f"{sample.name} has {len(sample.scores)} score; a test needs 2 or more."
            )
        if not (np.abs(sample.scores) < LARGEST_SCORE).all():
            raise InputError(f"{sample.name} has a score that is NaN or beyond {LARGEST_SCORE}.")
