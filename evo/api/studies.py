"""Start and resume studies."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evo import tasks
from evo.api.comparisons import Judged
from evo.api.runs import is_outdated, refuse_to_mix
from evo.errors import InputError
from evo.parcel import Parcel
from evo.shell import evo_command, saved_command
from evo.studies.comparison.samples import Pair
from evo.studies.experiments.matches import as_installed, play_missing
from evo.studies.experiments.plan import THESIS, Study, jobs_of, read_study
from evo.studies.experiments.running import run_missing
from evo.studies.reports.files import write_report
from evo.tasks.locations import locations_for
from evo.training.command import resume_command, runs_code
from evo.training.folder import RunFolder, create_folder, free_path, locked
from evo.training.loop import Training
from evo.workers import Workers

if TYPE_CHECKING:
    from evo.studies.results.scales import Normalize

PLAN, THESIS_PLAN = "study.json", "thesis.json"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StudyResult(Judged):
    pairs: dict[str, list[Pair]]
    """For each task."""

    @property
    def overall(self) -> list[Pair]:
        """Across the tasks, if there are several."""
        return self.verdicts.analysis.pairs if self.verdicts and len(self.pairs) > 1 else []


def study(
    file_or_name: str | Path | Mapping[str, Any],
    *,
    normalize: "Normalize | None" = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> StudyResult:
    """Train each method on each task with each seed. If `out` holds this study, go on with it.

    A mapping has the keys of a study's file.
    """
    name = "FILE" if isinstance(file_or_name, Mapping) else str(file_or_name)
    path = Path(out) if out else free_path(Path("runs"), Path(name).stem.replace("FILE", "study"))
    if name == THESIS:
        return _finish_thesis(path, Workers.of(jobs, cluster))
    plan = as_installed(read_study(file_or_name))
    if normalize is not None:
        from evo.studies.results.scales import scales_for

        plan = plan.replace(normalize=scales_for(map(str, plan.tasks), normalize))
    return _finish(plan, path, ("study", name), Workers.of(jobs, cluster))


def resume_study(
    folder: str | Path, *, jobs: int | None = None, cluster: str | None = None
) -> StudyResult:
    """Go on with a stopped study. Its finished runs are kept."""
    if (Path(folder) / THESIS_PLAN).exists():
        return _finish_thesis(Path(folder), Workers.of(jobs, cluster))
    plan = Study.load(Path(folder) / PLAN)
    if any(runs_code(task.name) for task in plan.tasks):
        again = evo_command("study", "FILE", "--out", folder)
        raise InputError(f"Saved files never run code, as this study would. Run: {again}")
    return _finish(plan, Path(folder), ("resume", str(folder)), Workers.of(jobs, cluster))


def _finish(plan: Study, path: Path, words: tuple[str, str], workers: Workers) -> StudyResult:
    # SciPy is slow to import.
    from evo.studies.experiments.online import learn_missing
    from evo.studies.experiments.report import study_report

    listings = [
        tasks.load_saved(task.name, task.options, path)
        if words[0] == "resume"
        else tasks.load(task.name, task.options)
        for task in plan.tasks
    ]
    jobs = list(jobs_of(plan, listings))
    for job in jobs[:: len(plan.seeds)]:  # Bad settings are refused before hours of training.
        Training(job.settings, listings[job.task], workers)
    for listing, name in product(listings, plan.matches.opponents if plan.matches else ()):
        listing.against([listing.player(name)])
    stored = Study.load(path / PLAN) if (path / PLAN).exists() else None
    if stored and stored.replace(normalize=plan.normalize) == plan:
        plan.save(path / PLAN)  # Other scales need no new runs.
    else:
        options = [task.options for task in plan.tasks]
        create_folder(path, {PLAN: plan, **locations_for(path, options)})
    has_code = any(runs_code(task.name) for task in plan.tasks)
    again = evo_command(*words, "--out", path) if has_code else resume_command(path)
    logger.info("Training %d runs in %s. If stopped, go on with: %s", len(jobs), path, again)

    def check_tasks() -> None:
        for job in jobs:
            run = RunFolder(path / job.folder)
            if run.result.exists() and is_outdated(run.path, listings[job.task], workers):
                refuse_to_mix(path)

    with locked(path):
        check_tasks()
        if plan.online:
            learn_missing(plan, listings[0], path, workers)
        for done in run_missing(jobs, listings, path, workers):
            logger.info("%d of %d runs done", done, len(jobs))
        check_tasks()  # A data file or a module may have been edited meanwhile.
        if plan.matches:
            play_missing(plan.matches, jobs, listings, path, workers)
        report, verdicts, pairs = study_report(plan, jobs, path, saved_command(*words))
        return StudyResult(write_report(report, path), report, verdicts, pairs)


def _finish_thesis(path: Path, workers: Workers) -> StudyResult:
    from evo.studies.experiments import thesis  # It brings in the whole auto-battler.

    if not (path / THESIS_PLAN).exists():
        create_folder(path, {THESIS_PLAN: thesis.Thesis()})
    logger.info("Training in %s. If stopped, go on with: %s", path, resume_command(path))
    with locked(path):
        record, planned = thesis.Thesis.load(path / THESIS_PLAN), thesis.planned_trials()
        for (task, size), trials in groupby(
            planned[len(record.done) :], lambda t: (t.task, t.size)
        ):
            parcel = Parcel.of(tasks.load(task, {"size": size}))
            done = workers.map(thesis.run_trial, [(parcel, trial) for trial in trials])
            record = record.replace(done=(*record.done, *done))
            record.save(path / THESIS_PLAN)
            logger.info("%d of %d trials done", len(record.done), len(planned))
        report = thesis.thesis_report(record)
        return StudyResult(write_report(report, path), report, None, {})
