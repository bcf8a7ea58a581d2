"""Start and resume studies."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from evo import tasks
from evo.api.comparisons import Judged
from evo.api.devices import workers_for
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.reports.files import write_report
from evo.studies.comparison.samples import Pair
from evo.studies.experiments.matches import as_installed, play_missing
from evo.studies.experiments.plan import Study, jobs_of, read_study
from evo.studies.experiments.running import run_missing
from evo.support.folders import free_path, runs_code
from evo.support.jobs import JobFolder
from evo.support.shell import evo_command, saved_command
from evo.tasks.locations import locations_for
from evo.training.edits import is_outdated, refuse_to_mix
from evo.training.folder import RunFolder
from evo.training.runner import training_for

if TYPE_CHECKING:
    from evo.studies.results.scales import Normalize

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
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
    device: str | None = None,
) -> StudyResult:
    """Train each method on each task with each seed. If `out` holds this study, go on with it.

    A mapping has the keys of a study's file.
    """
    name = "FILE" if isinstance(file_or_name, Mapping) else str(file_or_name)
    path = Path(out) if out else free_path(Path("runs"), Path(name).stem.replace("FILE", "study"))
    workers = workers_for(jobs, cluster, device)
    is_file = isinstance(file_or_name, Mapping) or Path(name).suffix or name in tasks.study_files()
    if not is_file and (kind := coded_studies().get(name)):
        job = JobFolder.open(path, kind) if kind.is_in(path) else JobFolder.begin(path, kind())
        return _finish_coded(job, workers)
    plan = as_installed(read_study(file_or_name))
    if normalize is not None:
        from evo.studies.results.scales import scales_for

        plan = plan.replace(normalize=scales_for(map(str, plan.tasks), normalize))
    definitions = [tasks.load(task.name, task.options) for task in plan.tasks]
    _refuse_bad_settings(plan, definitions, workers)
    stored = JobFolder.open(path, Study) if Study.is_in(path) else None
    if stored and stored.plan.replace(normalize=plan.normalize) == plan:
        stored.keep(plan)  # Other scales need no new runs.
    else:
        options = [task.options for task in plan.tasks]
        stored = JobFolder.begin(path, plan, **locations_for(path, options))
    again = evo_command("study", name, "--out", path) if _has_code(plan) else None
    with stored.working(again):
        return _finish(stored, definitions, saved_command("study", name), workers)


def resume_study(
    folder: str | Path,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    device: str | None = None,
) -> StudyResult:
    """Go on with a stopped study. Its finished runs are kept."""
    path, workers = Path(folder), workers_for(jobs, cluster, device)
    for kind in () if Study.is_in(path) else coded_studies().values():
        if kind.is_in(path):
            return _finish_coded(JobFolder.open(path, kind), workers)
    job = JobFolder.open(path, Study)
    if _has_code(job.plan):
        again = evo_command("study", "FILE", "--out", folder)
        raise InputError(f"Saved files never run code, as this study would. Run: {again}")
    definitions = [tasks.load_saved(task.name, task.options, path) for task in job.plan.tasks]
    with job.working():
        return _finish(job, definitions, saved_command("resume", str(folder)), workers)


def coded_studies() -> dict[str, Any]:
    """The studies that tasks bring as code: plans that have `progress(workers)` and `report()`."""
    return {name: resolve_name(place) for name, place in tasks.registered("STUDIES").items()}


def _has_code(plan: Study) -> bool:
    return any(runs_code(task.name) for task in plan.tasks)


def _refuse_bad_settings(plan: Study, definitions: list[TaskDefinition], workers: Workers) -> None:
    """Before hours of training."""
    for job in list(jobs_of(plan, definitions))[:: len(plan.seeds)]:
        training_for(job.settings, definitions[job.task], workers)
    for definition, name in product(definitions, plan.matches.opponents if plan.matches else ()):
        definition.against([definition.player(name)])


def _finish(
    folder: JobFolder[Study], definitions: list[TaskDefinition], command: str, workers: Workers
) -> StudyResult:
    # SciPy is slow to import.
    from evo.studies.experiments.online import learn_missing
    from evo.studies.experiments.report import study_report

    plan, path = folder.plan, folder.path
    jobs = list(jobs_of(plan, definitions))
    begun = (RunFolder(path / job.folder) for job in jobs if job.settings.raced)
    if any(run.config.exists() and not run.settings().raced for run in begun):
        jobs = list(jobs_of(plan, definitions, as_begun=True))

    def check_tasks() -> None:
        for job in jobs:
            run = RunFolder(path / job.folder)
            if run.result.exists() and is_outdated(run.path, definitions[job.task], workers):
                refuse_to_mix(path)

    check_tasks()
    if plan.online:
        learn_missing(plan, definitions[0], path, workers)
    for done in run_missing(jobs, definitions, path, workers):
        logger.info("%d of %d runs done", done, len(jobs))
    check_tasks()  # A data file or a module may have been edited meanwhile.
    if plan.matches:
        play_missing(plan.matches, jobs, definitions, path, workers)
    report, verdicts, pairs = study_report(plan, jobs, path, command)
    return StudyResult(write_report(report, path), report, verdicts, pairs)


def _finish_coded(job: JobFolder[Any], workers: Workers) -> StudyResult:
    with job.working():
        for plan in job.plan.progress(workers):
            job.keep(plan)
        report = job.plan.report()
        return StudyResult(write_report(report, job.path), report, None, {})
