"""The settings that a search may vary."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, JsonValue

from evo.errors import InputError
from evo.optimizers.dimensions import Range, parse_dimension
from evo.problems.definition import TaskDefinition
from evo.schedules import SCHEDULES
from evo.training.settings import BASELINE

type Dimension = Annotated[list[JsonValue], Field(min_length=1)] | Range
type SearchSpace = dict[str, Dimension]

_NETWORK: SearchSpace = {"hidden": [[4], [16], [8, 8]], "bias": [True, False]}
_TREE: SearchSpace = {"depth": [3, 5, 7], "population": [16, 64], "episodes": [4, 16]}


def default_space(definition: TaskDefinition, method: str) -> SearchSpace:
    if method == BASELINE:
        return _TREE
    own = parse_space(definition.optimizer(method).search_space)
    return (_NETWORK if definition.arena.interface.observations else {}) | own


def parse_space(entries: Mapping[str, Any]) -> SearchSpace:
    if not entries:
        raise InputError("The search space is empty. Write lines such as: step = [0.1, 0.5]")
    space: SearchSpace = {}
    for name, entry in entries.items():
        choices = parse_dimension(name, entry)
        if isinstance(choices, Range):
            space[name] = choices
            continue
        if name == "hidden":
            choices = [[choice] if isinstance(choice, int) else choice for choice in choices]
        choices = [list(choice) if isinstance(choice, tuple) else choice for choice in choices]
        space[name] = list({repr(choice): choice for choice in choices}.values())
    return space


def grid_values(dimension: Dimension) -> list[Any]:
    if not isinstance(dimension, Range):
        return dimension
    spread = np.geomspace if dimension.log else np.linspace
    values = spread(dimension.low, dimension.high, dimension.points).tolist()
    return list(
        dict.fromkeys(round(v) if dimension.is_whole else float(f"{v:.6g}") for v in values)
    )


def grid_size(space: SearchSpace) -> int:
    return math.prod(len(grid_values(dimension)) for dimension in space.values())


def grid_point(space: SearchSpace, index: int) -> dict[str, Any]:
    point = {}
    for name, dimension in space.items():
        values = grid_values(dimension)
        index, place = divmod(index, len(values))
        point[name] = values[place]
    return point


def applicable(settings: dict[str, Any]) -> dict[str, Any]:
    """Without the cooling parameters that belong to other schedules than this trial's."""
    family = SCHEDULES.get(str(settings.get("schedule", "exponential")))
    foreign = {name for other in SCHEDULES.values() for name in other.fit(2)}
    foreign -= set(family.fit(2)) if family else set()
    return {name: value for name, value in settings.items() if name not in foreign}
