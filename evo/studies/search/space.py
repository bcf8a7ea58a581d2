"""The settings that a search may vary."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from pydantic import Field, JsonValue, model_validator

from evo.errors import InputError
from evo.problems.definition import TaskDefinition
from evo.schedules import SCHEDULES
from evo.support.records import Record
from evo.training.settings import BASELINE

LARGEST_END = 10**18  # NumPy holds whole numbers in 64 bits.


class Range(Record):
    """Whole numbers if both ends are."""

    low: int | float
    high: int | float
    log: bool = False
    points: int = Field(3, ge=2, le=1000)
    """How many values a grid takes from it."""

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be below high, and above 0 on a log scale")
        if max(-self.low, self.high) > LARGEST_END:
            raise ValueError(f"low and high must be within {LARGEST_END:.0e} of 0")
        return self

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)


Dimension: TypeAlias = Annotated[list[JsonValue], Field(min_length=1)] | Range
SearchSpace: TypeAlias = dict[str, Dimension]

_NETWORK: SearchSpace = {"hidden": [[4], [16], [8, 8]], "bias": [True, False]}
_TREE: SearchSpace = {"depth": [3, 5, 7], "population": [16, 64], "episodes": [4, 16]}


def default_space(definition: TaskDefinition, method: str) -> SearchSpace:
    if method == BASELINE:
        return _TREE
    own = parse_space(definition.optimizer(method).search_space)
    return (_NETWORK if definition.arena.interface.observations else {}) | own


def parse_space(entries: Mapping[str, Any]) -> SearchSpace:
    """A list gives the choices, a table a range, and a single value stays fixed."""
    if not entries:
        raise InputError("The search space is empty. Write lines such as: step = [0.1, 0.5]")
    space: SearchSpace = {}
    for name, entry in entries.items():
        if isinstance(entry, Mapping):
            space[name] = Range.checked(entry, f"range key of {name}:")
            continue
        choices = list(entry) if isinstance(entry, list | tuple) else [entry]
        if not choices:
            raise InputError(f"{name!r} has no choices in the search space. List at least 1.")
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
