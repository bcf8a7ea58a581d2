"""Draw trials and train them, a batch at a time."""

import math
import random
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from evo.errors import InputError
from evo.optimizers.base import PlainData
from evo.parallel.pickling import Pickled
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.studies.migration import configure_as_begun
from evo.studies.search.optuna_study import Batch
from evo.studies.search.records import Leader, Search, Trial
from evo.studies.search.space import applicable, grid_point, grid_size
from evo.training.configuring import configure
from evo.training.edits import task_has_changed
from evo.training.runner import epochs_of, training_for
from evo.training.settings import Settings
from evo.training.tally import Champion

RUNGS = (0.25, 0.5, 1.0)
"""The shares of its budget at which Optuna may prune a trial."""


def trial_settings(
    search: Search, definition: TaskDefinition, point: dict[str, Any], seed: int
) -> Settings:
    return (configure if search.races else configure_as_begun)(
        definition, search.method, applicable(search.given | point | {"seed": seed}), search.preset
    )


def next_batch(
    search: Search, definition: TaskDefinition, workers: Workers
) -> list[tuple[Trial, Leader | None]]:
    left = search.trials - len(search.done)
    if search.sampler == "optuna":
        batch = Batch(search, min(search.batch, left))
        return _train(search, definition, workers, batch.points, batch)
    # These do not depend on earlier results, so the batch may be as wide as the machine.
    first, count = len(search.done), max(search.batch, 2 * workers.width)
    indices = islice(_grid_order(search), first, first + min(count, left))
    return _train(search, definition, workers, [grid_point(search.space, i) for i in indices], None)


def _grid_order(search: Search) -> Iterator[int]:
    size = grid_size(search.space)
    if search.sampler == "grid":
        yield from range(size)
        return
    rng, drawn = random.Random(search.seed), set[int]()
    while len(drawn) < size:
        if (index := rng.randrange(size)) not in drawn:
            drawn.add(index)
            yield index


def _train(
    search: Search,
    definition: TaskDefinition,
    workers: Workers,
    points: list[dict[str, Any]],
    pruner: Batch | None,
) -> list[tuple[Trial, Leader | None]]:
    trials, pickled = [Trial(settings=point) for point in points], Pickled.of(definition)
    running: dict[int, PlainData | None] = dict.fromkeys(range(len(points)))
    leaders: list[Leader | None] = [None] * len(points)
    for rung, share in enumerate(RUNGS if pruner else RUNGS[-1:]):
        calls = [
            (
                pickled,
                search.replace(done=(), leader=None),
                points[i],
                running[i],
                share,
                workers.single,
            )
            for i in running
        ]
        for index, outcome in zip(list(running), workers.map(_advance, calls), strict=True):
            trial = trials[index]
            if isinstance(outcome, str):
                trial = trial.replace(state="failed", fault=outcome)
            else:
                running[index], champion, steps = outcome
                score = min(champion.fitness, sys.float_info.max)  # JSON has no infinity.
                leaders[index] = Leader(policy=champion.policy, episodes=champion.episodes)
                trial = trial.replace(scores=(*trial.scores, score), steps=steps)
                if pruner and share < 1 and pruner.prunes(index, rung, score):
                    trial = trial.replace(state="pruned")
            trials[index] = trial
            if trial.state != "complete":
                del running[index]
    return list(zip(trials, leaders, strict=True))


def leader_is_outdated(search: Search, definition: TaskDefinition, workers: Workers) -> bool:
    if not (search.leader and definition.is_editable):
        return False
    best = search.done[search.ranking()[0]]
    training = training_for(
        trial_settings(search, definition, best.settings, search.seed), definition, workers
    )
    score = math.inf if best.scores[-1] == sys.float_info.max else best.scores[-1]
    training.champion = Champion(score, 0.0, search.leader.policy, search.leader.episodes)
    return task_has_changed(training, definition)


def _advance(
    pickled: Pickled[TaskDefinition],
    search: Search,
    point: dict[str, Any],
    state: PlainData | None,
    share: float,
    workers: Workers,
) -> tuple[PlainData, Champion, int] | str:
    """Train a trial up to a share of its budget: its state, champion and steps, or else its fault.

    All trials have one seed, so they are validated on the same games.
    """
    definition = pickled.open()
    try:
        settings = trial_settings(search, definition, point, search.seed)
        training = training_for(settings, definition, workers)
    except InputError as error:
        return str(error)
    if state:
        training.restore(state)
    with closing(epochs_of(training)) as epochs:
        while training.progress < share and next(epochs, None):
            pass
    if training.champion.fitness == -math.inf:
        return "It scored NaN or infinity."
    return training.state(), training.champion, training.tally.steps
