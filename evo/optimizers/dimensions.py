"""The syntax of a space, which searches and functions with named parameters share."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from evo.errors import InputError
from evo.support.records import Record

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


def parse_dimension(name: str, entry: Any) -> Range | list[Any]:
    """A list gives the choices, a table a range, and a single value stays fixed."""
    if isinstance(entry, Mapping):
        return Range.checked(entry, f"range key of {name}:")
    choices = list(entry) if isinstance(entry, list | tuple) else [entry]
    if not choices:
        raise InputError(f"{name!r} has no choices in the search space. List at least 1.")
    return choices
