"""Decision trees for networks to be measured against."""

import itertools
from pathlib import Path
from typing import Any

from evo import tasks
from evo.api.players import Player
from evo.api.runs import Run, evolve, is_outdated, run_in
from evo.errors import InputError
from evo.policies.policy import Policy
from evo.tasks import TaskSpec
from evo.training.command import training_command
from evo.training.configuring import configure
from evo.training.folder import RunFolder, locked
from evo.training.settings import BASELINE
from evo.workers import Workers


def baseline(task: TaskSpec, *, distill: Player | None = None, **settings: Any) -> Run:
    """Tune a decision tree by hill climbing, with the objective and budget that a network gets.

    With `distill`, it starts from a tree that scikit-learn fits to that player's choices.
    """
    return evolve(task, BASELINE, distill=distill, **settings)


def baseline_for(player: Player, task: TaskSpec | None, workers: Workers) -> Path:
    """A tree with a run's observations, objective, budget and seed, kept in the run's folder."""
    if not (not isinstance(player, Policy) and Path(player).is_dir()):
        raise InputError("Give two or more players, or one run folder to meet its tree baseline.")
    run = RunFolder(player).settings()
    listing = tasks.reload(run.task, task, Path(player))
    given = run.model_dump(include={"seed", "objective", "target", "certainty"}) | run.budget.limits
    given["inputs"] = run.stages[-1].architecture.inputs
    settings = configure(listing, BASELINE, given).replace(opponents=run.opponents)
    settings = settings.replace(command=training_command(settings, given, run.task.options))
    for number in itertools.count(1):  # An extended run needs a tree with its new budget.
        path = Path(player) / f"baseline{f'-{number}' * (number > 1)}"
        if not path.exists():
            break
        if RunFolder(path).settings() == settings and not is_outdated(path, listing, workers):
            break
    if not RunFolder(path).result.exists():
        with locked(Path(player)):
            run_in(path, settings, listing, workers)
    return path
