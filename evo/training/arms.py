"""The searches of a run, and how their candidates share the cores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evo.arenas.scores import Context, Scores
from evo.optimizers.base import Optimizer
from evo.parallel.workers import Workers
from evo.problems.task import Task
from evo.support.arrays import Floats, Ints
from evo.training.settings import Recipe

EPISODES_TO_SPREAD = 300
"""A smaller batch fills one core's lanes better than those of several."""


@dataclass
class Arm:
    """One of the searches that run side by side."""

    recipe: Recipe
    task: Task
    optimizer: Optimizer[Any]
    number: int = 0


class Group(NamedTuple):
    """Searches with one architecture and as many episodes, which share a batch."""

    task: Task
    candidates: Floats
    seeds: Ints
    rows: dict[int, slice]
    """Of each search, by its index."""


def grouped(arms: Sequence[Arm], batches: Sequence[Floats], seeds: Sequence[Ints]) -> list[Group]:
    members: dict[tuple[Task, int], list[int]] = {}
    for index, arm in enumerate(arms):
        members.setdefault((arm.task, len(seeds[index])), []).append(index)
    groups = []
    for (task, _), indices in members.items():
        own, end = [batches[index] for index in indices], 0
        rows = {index: slice(end, end := end + len(batches[index])) for index in indices}
        groups.append(Group(task, np.vstack(own) if own[1:] else own[0], seeds[indices[0]], rows))
    return groups


def side_by_side(groups: Sequence[Group], context: Context, workers: Workers) -> list[Scores]:
    """For compiled games: no core then waits for another batch's longest episode."""

    def play(group: Group) -> Scores:
        task, candidates, seeds, _ = group
        is_small = len(candidates) * len(seeds) < EPISODES_TO_SPREAD
        return task.evaluate(candidates, seeds, context, workers.single if is_small else workers)

    return workers.side_by_side(play, groups)
