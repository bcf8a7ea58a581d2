"""Whether a task has been edited since work on it was saved."""

import math
from pathlib import Path
from typing import NoReturn

import numpy as np

from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.support.fingerprint import differ
from evo.support.folders import runs_code
from evo.training.folder import RunFolder
from evo.training.loop import Training
from evo.training.objectives import SAME_VALUE
from evo.training.runner import training_for


def same_task(stored: TaskId, definition: TaskDefinition) -> TaskId:
    """Refuse another task, but let users go on after they have mended their own."""
    present = definition.arena.id
    if present.name.rpartition(":")[2] != stored.name.rpartition(":")[2]:
        raise InputError(f"This was begun on {stored.name}, not on {present.name}.")
    if present.version != stored.version or (
        present.source != stored.source and not runs_code(stored.name)
    ):
        raise InputError(f"The rules or files of {stored.name} have changed. Start anew.")
    return present


def task_has_changed(training: Training, definition: TaskDefinition) -> bool:
    """Since the champion was crowned. It plays again, as no fingerprint sees every edit."""
    champion = training.champion
    if not training.champion_fits:
        return True
    if not definition.is_editable:
        return False
    if differ(champion.policy.task.source, definition.arena.id.source):
        return True
    if not champion.episodes:
        return False
    fitness, scores = training.champion_again()
    if math.isclose(fitness, champion.fitness, rel_tol=SAME_VALUE):
        return False
    # A task with a generator of its own never scores alike, which proves nothing.
    _, repeated = training.champion_again()
    return np.array_equal(scores, repeated, equal_nan=True)


def is_outdated(run: Path, definition: TaskDefinition, workers: Workers) -> bool:
    """Whether the run in that folder was trained on another state of the task."""
    folder = RunFolder(run)
    settings = folder.settings()
    if differ(settings.task.source, definition.arena.id.source):
        return True
    if not definition.is_editable:
        return False
    training = training_for(settings, definition, workers)
    folder.restore(training)
    return task_has_changed(training, definition)


def refuse_to_mix(folder: Path) -> NoReturn:
    raise InputError(
        f"The task's code or files have changed since {folder} was begun, so its runs would not "
        "compare. Undo the change, or start anew with another --out."
    )
