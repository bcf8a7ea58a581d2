"""The scores of several methods on many tasks, turned so that higher is better."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evo.errors import InputError
from evo.studies.comparison.pairs import check_count, check_scores
from evo.studies.comparison.ranks import concordance_p
from evo.studies.comparison.samples import Design, Sample, listed
from evo.support.arrays import Floats

type Scales = Mapping[str, tuple[float, float]]

LINKED_BELOW = 0.2
"""Lenient, since a missed link gives false verdicts, and a false one only costs some power."""


@dataclass(frozen=True)
class SuiteScores:
    raw: Mapping[str, Sequence[Sample]]
    methods: dict[str, dict[str, Sample]]
    """By method and task; normalized if there are scales, and else at most negated."""
    normalized: bool
    turned: list[str]
    """The tasks whose scales were read with `low` as the good end."""
    concordance_p: float

    @staticmethod
    def of(
        tasks: Mapping[str, Sequence[Sample]], design: Design, scales: Scales | None
    ) -> SuiteScores:
        if scales and (missing := [task for task in tasks if task not in scales]):
            raise InputError(
                f"There is no scale for {listed(missing)}. Give each a low and a high."
            )
        methods: dict[str, dict[str, Sample]] = {}
        turned = []
        for task, samples in tasks.items():
            check_scores(samples, fewest=1)
            low, high = scales[task] if scales else (0, -1 if design.lower_is_better else 1)
            if low == high or not math.isfinite(high - low):
                raise InputError(f"The scale of {task} needs two different, finite numbers.")
            if design.lower_is_better and low < high:
                low, high = high, low
                turned.append(task)
            for sample in samples:
                scaled = replace(sample, scores=(sample.scores - low) / (high - low))
                methods.setdefault(sample.name, {})[task] = scaled
        check_count(list(methods))
        concordance = concordance_p(own.values() for own in methods.values())
        return SuiteScores(tasks, methods, bool(scales), turned, concordance)

    @property
    def linked(self) -> bool:
        """Whether a run's scores go together across tasks, as those of one trained model do."""
        return self.concordance_p < LINKED_BELOW

    @property
    def within_unit_range(self) -> bool:
        scores = np.concatenate([s.scores for samples in self.raw.values() for s in samples])
        return bool(scores.min() >= 0 and scores.max() <= 1)

    def shared(self, *methods: str) -> list[str]:
        """The tasks that these methods all have; by default, that every method has."""
        owners = [self.methods[method] for method in methods or self.methods]
        return [task for task in self.raw if all(task in own for own in owners)]

    def samples(self, method: str, tasks: Sequence[str]) -> list[Sample]:
        return [self.methods[method][task] for task in tasks]

    def means(self, methods: Sequence[str], tasks: Sequence[str]) -> Floats:
        """[method, task]"""
        return np.array([[s.scores.mean() for s in self.samples(m, tasks)] for m in methods])
