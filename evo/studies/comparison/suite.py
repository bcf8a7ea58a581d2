"""The comparison of methods over many tasks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evo.reports.document import Block, Data
from evo.studies.comparison import suite_findings, suite_report
from evo.studies.comparison.aggregates import Estimate, aggregate
from evo.studies.comparison.samples import Design, Sample
from evo.studies.comparison.suite_pairs import SuiteFigures, compare_methods
from evo.studies.comparison.suite_scores import Scales, SuiteScores


@dataclass(frozen=True)
class SuiteAnalysis(SuiteFigures):
    @staticmethod
    def of(
        tasks: Mapping[str, Sequence[Sample]], design: Design, scales: Scales | None = None
    ) -> SuiteAnalysis:
        """A sample is one method's runs on a task. A scale is (low, high), and high is good."""
        scores = SuiteScores.of(tasks, design, scales)
        methods = scores.methods if scores.normalized and scores.shared() else {}
        aggregates = {method: _aggregates(scores, method, design) for method in methods}
        return SuiteAnalysis(scores, design, compare_methods(scores, design), aggregates)

    def findings(self) -> Iterator[str]:
        return suite_findings.findings(self)

    def blocks(self) -> Iterator[Block]:
        return suite_report.blocks(self)

    def data(self) -> Data:
        def rows() -> Iterator[tuple[object, ...]]:
            for task, samples in self.scores.raw.items():
                for sample in samples:
                    runs = sample.keys or range(1, len(sample.scores) + 1)
                    for run, score in zip(runs, sample.scores.tolist(), strict=True):
                        yield sample.name, task, run, score

        return Data("scores", ("method", "task", "run", "score"), rows)


def _aggregates(scores: SuiteScores, method: str, design: Design) -> dict[str, Estimate]:
    samples = scores.samples(method, scores.shared())
    names = {tuple(sorted(sample.keys or ())) for sample in samples}
    linked = scores.linked and len(names) == 1 and all(names)
    tasks = [s.scores[np.argsort(s.keys)] if linked and s.keys else s.scores for s in samples]
    estimates = aggregate(tasks, 1 - design.alpha, linked=linked)
    if design.withheld:
        return {name: Estimate(each.value, None, None) for name, each in estimates.items()}
    return estimates
