"""Judge the evidence: by tests on one task, or across many."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from evo.reports.document import Block
from evo.studies.comparison.report import Analysis
from evo.studies.comparison.samples import listed
from evo.studies.comparison.suite import SuiteAnalysis
from evo.studies.results.curves import curve_charts
from evo.studies.results.scales import Normalize, scales_for
from evo.studies.results.units import Evidence


@dataclass(frozen=True)
class Verdicts:
    evidence: Evidence
    analysis: Analysis | SuiteAnalysis

    @staticmethod
    def of(evidence: Evidence, normalize: Normalize | None) -> Verdicts:
        tasks = evidence.samples()
        if len(tasks) == 1 and normalize is None:
            return Verdicts(evidence, Analysis.of(next(iter(tasks.values())), evidence.design))
        scales = None if normalize is None else scales_for(tasks, normalize)
        return Verdicts(evidence, SuiteAnalysis.of(tasks, evidence.design, scales))

    @property
    def lead(self) -> str:
        """What was compared, by which unit and how many."""
        scores, unit = self.evidence.scores, self.evidence.design.unit
        counts, tasks = scores.groupby(["method", "task"]).size(), scores["task"].nunique()
        low, high = int(counts.min()), int(counts.max())
        many = f"{low:,} {unit}{'s' * (low > 1)}" if low == high else f"{low:,} to {high:,} {unit}s"
        where = f" on each of {tasks:,} tasks" * (tasks > 1)
        if unit == "task":
            many = "one score"
        return (
            f"Compared {listed(scores['method'].unique().tolist())} by {self.evidence.measure}. "
            f"The unit is the {unit}, and each has {many}{where}."
        )

    @property
    def aggregates(self) -> dict[str, dict[str, dict[str, Any]]]:
        own = self.analysis.aggregates if isinstance(self.analysis, SuiteAnalysis) else {}
        return {
            method: {name: estimate._asdict() for name, estimate in estimates.items()}
            for method, estimates in own.items()
        }

    def blocks(self) -> Iterator[Block]:
        yield from self.analysis.blocks()
        if self.evidence.curves is not None:
            yield from curve_charts(self.evidence.curves, self.evidence.axis_names)

    def frames(self) -> dict[str, pd.DataFrame]:
        scores = self.evidence.scores.reset_index(drop=True)
        aggregates = [
            {"method": method, "aggregate": name, **estimate}
            for method, own in self.aggregates.items()
            for name, estimate in own.items()
        ]
        frames = {
            "scores": scores,
            "means": scores.pivot_table("score", "task", "method", sort=False),
            "pairs": pd.DataFrame(map(asdict, self.analysis.pairs)),
            "aggregates": pd.DataFrame(aggregates),
            "curves": self.evidence.curves,
        }
        return {name: own for name, own in frames.items() if own is not None and not own.empty}
