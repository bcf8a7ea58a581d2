"""Decision trees for networks to be measured against."""

import itertools
import logging
from pathlib import Path
from typing import Any

from evo import tasks
from evo.api.players import Player
from evo.api.runs import Run, evolve, run_in
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.studies.experiments.plan import MAX_SEEDS, Job
from evo.studies.experiments.running import run_missing
from evo.support.folders import locked, resume_command
from evo.tasks import TaskSpec
from evo.training.command import training_command
from evo.training.configuring import configure
from evo.training.edits import is_outdated
from evo.training.folder import RunFolder
from evo.training.settings import BASELINE, CALLABLE, Settings

logger = logging.getLogger(__name__)


def baseline(task: TaskSpec, *, distill: Player | None = None, **settings: Any) -> Run:
    """Tune a decision tree by hill climbing, with the objective and budget that a network gets.

    With `distill`, it starts from a tree that scikit-learn fits to that player's choices.
    """
    return evolve(task, BASELINE, distill=distill, **settings)


def baseline_for(player: Player, task: TaskSpec | None, workers: Workers) -> Path:
    """A tree with a run's observations, objective, budget and seed, kept in the run's folder."""
    folder, run, definition = _opened(player, task)
    settings = _tree_settings(run, definition)
    path = _place_for(folder / "baseline", settings, definition, workers)
    if not RunFolder(path).result.exists():
        with locked(folder):
            run_in(path, settings, definition, workers)
    return path


def repeated_with_trees(
    player: Player, task: TaskSpec | None, count: int, workers: Workers
) -> tuple[list[Path], list[Path]]:
    """Runs like this one and their trees, on the next seeds. It may itself have been picked."""
    if not 2 <= count <= MAX_SEEDS:
        raise InputError(f"Invalid seeds: must be from 2 to {MAX_SEEDS} (got {count}).")
    folder, run, definition = _opened(player, task)
    if run.method == BASELINE or CALLABLE in str(run.stages[-1].tuning):
        raise InputError("--seeds cannot repeat a tree, or a run with a Python schedule.")
    jobs = []
    for seed in range(run.seed + 1, run.seed + count + 1):
        again = run.replace(
            task=definition.arena.id, seed=seed, command=f"{run.command} --seed {seed}"
        )
        for settings in (again, _tree_settings(again, definition)):
            path = folder / "seeds" / f"{settings.method}-{seed}"
            jobs.append(
                Job(0, settings.method, settings, _place_for(path, settings, definition, workers))
            )
    with locked(folder):
        for done in run_missing(jobs, [definition], Path(), workers):
            logger.info("%d of %d runs done", done, len(jobs))
    return [job.folder for job in jobs[::2]], [job.folder for job in jobs[1::2]]


def _opened(player: Player, task: TaskSpec | None) -> tuple[Path, Settings, TaskDefinition]:
    if isinstance(player, Policy) or not Path(player).is_dir():
        raise InputError("Give two or more players, or one run folder to meet its tree baseline.")
    folder = RunFolder(player)
    run = folder.settings()
    if not folder.result.exists():
        raise InputError(
            f"{folder.path} is unfinished, and a tree would get the whole budget. "
            f"Go on with: {resume_command(folder.path, run.task.name)}"
        )
    return folder.path, run, tasks.reload(run.task, task, folder.path)


def _tree_settings(run: Settings, definition: TaskDefinition) -> Settings:
    given = run.model_dump(include={"seed", "objective", "target", "certainty"}) | run.budget.limits
    given["inputs"] = run.stages[-1].architecture.inputs
    settings = configure(definition, BASELINE, given)
    settings = settings.replace(opponents=run.opponents, self_play=run.self_play)
    return settings.replace(command=training_command(settings, given, run.task.options))


def _place_for(
    stem: Path, settings: Settings, definition: TaskDefinition, workers: Workers
) -> Path:
    """Where such a run is or can be put. An extended run or an edited task needs a new one."""
    paths = (Path(f"{stem}{f'-{number}' * (number > 1)}") for number in itertools.count(1))
    return next(
        path
        for path in paths
        if not path.exists()
        or (RunFolder(path).settings() == settings and not is_outdated(path, definition, workers))
    )
