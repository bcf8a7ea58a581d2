"""Start and resume hyperparameter searches."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evo import tasks
from evo.api.devices import workers_for
from evo.api.players import TaskOptions
from evo.api.runs import Run, out_folder, run_in
from evo.arenas.functions import FunctionArena
from evo.errors import InputError, unknown
from evo.optimizers import Method
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.notebook import Reported
from evo.reports.summary import number
from evo.studies.search.records import SAMPLERS, Search, Trial
from evo.studies.search.space import (
    SearchSpace,
    applicable,
    default_space,
    grid_size,
    grid_values,
    parse_space,
)
from evo.support.fingerprint import differ
from evo.support.folders import resume_command
from evo.support.jobs import JobFolder
from evo.support.records import read_toml
from evo.support.shell import pasteable
from evo.tasks import TaskSpec
from evo.tasks.locations import locations_for
from evo.training.command import command_line, training_command
from evo.training.configuring import configure
from evo.training.edits import is_outdated, refuse_to_mix, same_task
from evo.training.settings import Budget, optimizer_of

DEFAULT_TRIALS = 20
TRIALS_PER_RUN = 8
"""By default, this many trials share the budget of one run."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class SearchResult(Reported):
    path: Path
    best: dict[str, Any]
    trials: tuple[Trial, ...]
    winner: Run
    """The best settings, trained again with a new seed."""
    command: str
    """The command line that trains the winner."""
    report: Report


def search(
    task: TaskSpec,
    method: Method | None = None,
    *,
    sampler: str = "optuna",
    trials: int | None = None,
    space: Mapping[str, Any] | str | Path | None = None,
    batch: int = 4,
    options: TaskOptions | None = None,
    preset: str | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    device: str | None = None,
    **given: Any,
) -> SearchResult:
    """Find good settings for `method`. The `given` ones, such as a budget, hold for every trial."""
    if sampler not in SAMPLERS:
        raise unknown("sampler", sampler, SAMPLERS)
    if "init" in given:
        raise InputError("A search varies the network, so its trials start anew. Drop --init.")
    definition, workers = (
        tasks.load(task, options).with_method(method),
        workers_for(jobs, cluster, device),
    )
    if not (definition.method or preset):  # Its default space is one method's.
        definition = definition.with_method("es" if definition.arena.seats > 1 else "cmaes")
    base = configure(definition, None, given | {"seed": seed}, preset)
    dimensions = _dimensions(space, definition, base.method, given)
    shared = {
        "method": base.method,
        "sampler": sampler,
        "batch": batch,
        "preset": preset,
        "seed": seed,
    }
    named = {"task": base.task.name, "trials": trials, "space": _space_name(space)}
    command = command_line("search", named | shared | given, options or {})
    if not given.keys() & Budget.model_fields and base.budget.steps:
        given["steps"] = max(base.budget.steps // TRIALS_PER_RUN, 1)
    if trials is None:
        trials = grid_size(dimensions) if sampler == "grid" else DEFAULT_TRIALS
    plan = Search.checked(
        {
            "task": base.task,
            "space": dimensions,
            "given": {k: list(v) if isinstance(v, tuple) else v for k, v in given.items()},
            "trials": trials if sampler == "optuna" else min(trials, grid_size(dimensions)),
            "command": command,
            "races": True,
            **shared,
        }
    )
    path = out_folder(out, definition, "search")
    job = JobFolder.begin(path, plan, **locations_for(path, [plan.task.options]))
    return _finish(job, definition, workers)


def resume_search(
    folder: str | Path,
    *,
    task: TaskSpec | None = None,
    method: Method | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    device: str | None = None,
) -> SearchResult:
    """Go on with a stopped search. Its finished batches of trials are kept."""
    job = JobFolder.open(folder, Search)
    definition = tasks.reload(job.plan.task, task, job.path).with_method(method)
    definition.optimizer(optimizer_of(job.plan.method))  # A user's own has to be given again.
    if job.plan.done and differ(job.plan.task.source, definition.arena.id.source):
        refuse_to_mix(job.path)
    job.plan = job.plan.replace(task=same_task(job.plan.task, definition))
    return _finish(job, definition, workers_for(jobs, cluster, device))


def _space_name(space: object) -> object:
    return "FILE" if isinstance(space, Mapping) else space


def _dimensions(
    space: Mapping[str, Any] | str | Path | None,
    definition: TaskDefinition,
    method: str,
    given: Mapping[str, Any],
) -> SearchSpace:
    if space is None:
        offered = default_space(definition, method)
        dimensions = {name: entry for name, entry in offered.items() if name not in given}
        if not dimensions:
            raise InputError("The flags fix every setting of the default space. Give a --space.")
        return dimensions
    dimensions = parse_space(space if isinstance(space, Mapping) else read_toml(space))
    for name in dimensions.keys() & {"seed", "objective", "validation_episodes", *given}:
        raise InputError(f"{name} is the same for all trials. Take it out of the search space.")
    _refuse_function_parameters(dimensions, definition, method)
    for name, dimension in dimensions.items():
        for value in grid_values(dimension):
            configure(definition, method, applicable({**given, name: value}))
    return dimensions


def _refuse_function_parameters(
    dimensions: SearchSpace, definition: TaskDefinition, method: str
) -> None:
    """A name that the method has too is the method's, as always in a search's own space."""
    if not isinstance(definition.arena, FunctionArena):
        return
    own = definition.optimizer(optimizer_of(method)).tuning_type.model_fields
    for name in dimensions:
        if name in definition.arena.parts["x"].names and name not in own:
            raise InputError(
                f"A search's --space varies the optimizer, and {name!r} is the function's. "
                "Use evo evolve --space, or give it here as --set space=FILE."
            )


def _finish(job: JobFolder[Search], definition: TaskDefinition, workers: Workers) -> SearchResult:
    from evo.studies.search import optuna_study, report, trials  # Optuna is slow to import.

    plan, path = job.plan, job.path

    def check_task() -> None:
        if trials.leader_is_outdated(job.plan, definition, workers):
            refuse_to_mix(path)

    with job.working(resume_command(path, plan.task.name)):
        check_task()
        while len(plan.done) < plan.trials:
            batch = trials.next_batch(plan, definition, workers)
            check_task()
            job.keep(plan := plan.with_trials(batch))
            top = ", ".join(map(number, plan.done[plan.ranking()[0]].scores[-1:]))
            logger.info("%d of %d trials done, best %s", len(plan.done), plan.trials, top)
        best = plan.done[plan.ranking()[0]]
        if best.state != "complete":
            raise InputError(f"No trial could be trained: {best.fault}")
        optuna_study.export(plan, path / "optuna.db")
        settings = trials.trial_settings(plan, definition, best.settings, plan.seed + 1)
        given = applicable(
            {"preset": plan.preset, **plan.given, **best.settings, "seed": settings.seed}
        )
        command = training_command(settings, given, plan.task.options)
        if (path / "winner").exists() and is_outdated(path / "winner", definition, workers):
            refuse_to_mix(path)
        winner = run_in(path / "winner", settings.replace(command=command), definition, workers)
        check_task()
        command = pasteable(command)
        content = report.search_report(plan, winner.test, command, winner.result.parameters)
        write_report(content, path)
    return SearchResult(path, dict(best.settings), plan.done, winner, command, content)
