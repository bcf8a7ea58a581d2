"""The report of a study. The training run is the unit of analysis."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evo.reports.charts import boxplots
from evo.reports.document import Block, Data, Report, Table
from evo.reports.runs import champion_scores, training_curves
from evo.reports.summary import interval_text, margin_of, number, summary_table
from evo.studies.comparison.inference import interquartile_mean, iqm_interval
from evo.studies.comparison.report import Analysis
from evo.studies.comparison.samples import Design, Pair, Sample
from evo.studies.comparison.suite import SuiteAnalysis
from evo.studies.experiments.matches import matches_table, stored_rates
from evo.studies.experiments.online import judged_claims, stored_results
from evo.studies.experiments.plan import Job, Study
from evo.studies.results.curves import RUN, curve_chart, curves_of_runs
from evo.studies.results.units import Evidence
from evo.studies.results.verdicts import Verdicts
from evo.support.arrays import Floats
from evo.training.folder import RunFolder
from evo.training.result import Result

_BY_RUN = Design(False, "Runs are unpaired.", "methods", unit="run")


class _Run(NamedTuple):
    job: Job
    folder: RunFolder
    result: Result
    mean: float

    def key(self, study: Study) -> tuple[str, str, str]:
        return self.job.method, str(study.tasks[self.job.task]), str(self.job.settings.seed)


def study_report(
    study: Study, jobs: Sequence[Job], path: Path, command: str
) -> tuple[Report, Verdicts, dict[str, list[Pair]]]:
    """The report, the verdicts on all tasks together, and each task's tested pairs."""
    folders = [RunFolder(path / job.folder) for job in jobs]
    results = [Result.load(folder.result) for folder in folders]
    scores = [float(champion_scores(result).mean()) for result in results]
    findings: list[str] = []
    blocks: list[Block] = []
    learned = stored_results(study, path)
    frozen = {name: np.array([[*c.frozen.values()] for c in own]) for name, own in learned.items()}
    if study.matches:
        rates = stored_rates(jobs, path)
        labels = [_prefix(study, job.task) + job.method for job in jobs[:: len(study.seeds)]]
        by_label = dict(zip(labels, np.split(rates, len(labels)), strict=True)) | frozen
        scores, blocks = rates.mean(axis=1).tolist(), [matches_table(study.matches, by_label)]
    for finding, evidence in judged_claims(study, learned) if study.online else ():
        findings.append(finding)
        blocks += evidence
    runs = list(map(_Run, jobs, folders, results, scores, strict=True))
    curves = curves_of_runs({run.key(study): run.folder for run in runs})
    rows = pd.DataFrame(
        [(*run.key(study), run.mean) for run in runs], columns=["method", "task", "id", "score"]
    )
    measure = "win rate in the matches" if study.matches else "held-out mean score"
    verdicts = Verdicts.of(
        Evidence(rows, _BY_RUN, measure, curves=curves, may_link_tasks=False), study.normalize
    )
    if isinstance(verdicts.analysis, SuiteAnalysis):
        findings += verdicts.analysis.findings()
        blocks += verdicts.analysis.blocks()
    pairs = {}
    for index, task in enumerate(study.tasks):
        prefix = _prefix(study, index)
        groups = {
            method: [run for run in runs if run.job[:2] == (index, method)]
            for method in study.methods
        }
        means = {method: np.array([run.mean for run in own]) for method, own in groups.items()}
        steps = {
            method: np.mean([run.result.steps for run in own]) for method, own in groups.items()
        }
        if frozen:
            best = max(frozen, key=lambda name: frozen[name].mean())
            means[best], steps[best] = (
                frozen[best].mean(axis=1),
                np.mean([c.steps for c in learned[best]]),
            )
            findings.append(f"The best of the online learners, by its frozen tables, is: {best}.")
        analysis = Analysis.of([Sample(*entry) for entry in means.items()], _BY_RUN)
        pairs[str(task)] = analysis.pairs
        findings += [prefix + finding for finding in analysis.findings()]
        blocks += [_methods_table(means, steps, prefix), *analysis.test_tables(prefix)]
        blocks += [_learning_curves(curves[curves["task"] == str(task)], prefix)]
        blocks += [boxplots(means, f"{prefix}Held-out mean of each run")]
        if study.published:
            blocks += _replication(study.published, groups, prefix)
    scored = [
        (str(study.tasks[r.job.task]), r.job.method, r.job.settings.seed, r.mean) for r in runs
    ]
    report = Report(
        study.title,
        [*findings, *filter(None, [study.description])],
        blocks,
        {"Command": command, "Training seeds": ", ".join(map(str, study.seeds))},
        [
            Data("scores", ("task", "method", "seed", "score"), lambda: scored),
            Data(
                "curves",
                ("method", "task", "seed", "step", "score"),
                lambda: curves.itertuples(index=False),
            ),
        ],
        lead=verdicts.lead,
    )
    return report, verdicts, pairs


def _prefix(study: Study, task: int) -> str:
    return f"{study.tasks[task]}: " * (len(study.tasks) > 1)


def _methods_table(means: Mapping[str, Floats], steps: Mapping[str, Any], prefix: str) -> Table:
    rows = []
    for method, values in means.items():
        ends = iqm_interval(values, 0.95)
        interval = interval_text(ends)
        figures = (interquartile_mean(values), values.mean(), values.min(), values.max())
        middle, *others = (number(figure, margin_of(ends)) for figure in figures)
        rows.append((method, str(len(values)), middle, interval, *others, f"{steps[method]:.3g}"))
    return Table(
        f"{prefix}Held-out scores over training runs",
        ("Method", "Runs", "IQM", "95% interval", "Mean", "Lowest", "Highest", "Steps a run"),
        rows,
        "IQM is the mean of the middle half of the runs.",
    )


def _learning_curves(curves: pd.DataFrame, prefix: str) -> Block:
    # A run that has reached its target keeps its champion.
    ends = curves.drop_duplicates(RUN, keep="last").assign(step=curves["step"].max())
    note = "The champion's validation score: the median of the runs, and their middle half."
    held = pd.concat([curves, ends])
    return curve_chart(held, f"{prefix}Learning curves", ("Steps", "Score"), note)


def _replication(
    published: Mapping[str, tuple[float, ...]], groups: Mapping[str, list[_Run]], prefix: str
) -> Iterator[Block]:
    """The paper's own protocol: one policy a method, here the first seed's, over a few games."""
    first = {method: groups[method][0] for method in published}
    theirs = {f"{method}, published": np.array(scores) for method, scores in published.items()}
    ours = {
        f"{method}, ours": champion_scores(run.result)[: len(published[method])]
        for method, run in first.items()
    }
    both = dict(sorted((ours | theirs).items()))
    yield summary_table(f"{prefix}The paper's protocol: one policy each, from the first seed", both)
    yield boxplots(both, f"{prefix}Our games beside the published ones")
    if len(first) > 1:
        games = [Sample(name, own, list(map(str, range(len(own))))) for name, own in ours.items()]
        yield next(
            Analysis.of(games, Design(True, "", "policies", unit="episode")).test_tables(
                f"{prefix}Our games. "
            )
        )
        listed = Analysis.of([Sample(*entry) for entry in theirs.items()], _BY_RUN)
        yield next(listed.test_tables(f"{prefix}The published games, which share no courses. "))
    method, run = next(iter(first.items()))
    yield from training_curves(run.folder, run.job.settings, f"{prefix}{method}, first seed: ")
