"""How a policy meets its game: what an observation is made of, and what an action means."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt, model_validator

from evo.arrays import Singles
from evo.policies.parts import Network, Part, Reader, Tree
from evo.records import Record


class Choice(Record):
    """One of `count` whole numbers, from `first` on."""

    first: int = 0
    count: PositiveInt


class Piece(Record):
    """One array within a structured observation."""

    path: tuple[int | str, ...] = ()
    """The keys that lead to it."""
    numbers: NonNegativeInt = 0
    """How many values it holds, if they are taken as they are."""
    choices: tuple[Choice, ...] = ()
    """Otherwise, each value becomes one flag for each number that it can be."""

    @property
    def width(self) -> int:
        return self.numbers + sum(choice.count for choice in self.choices)

    def encode(self, observation: Any, out: Singles) -> None:
        values = np.ravel(reduce(getitem, self.path, observation))
        if self.numbers:
            out[:] = values.reshape(self.numbers)
            return
        out[:] = 0
        for value, choice in zip(values.tolist(), self.choices, strict=True):
            if not 0 <= value - choice.first < choice.count:
                raise ValueError(f"The observation {value} lies outside its space.")
            out[int(value) - choice.first] = 1
            out = out[choice.count :]


class Controls(Record):
    """An action that is an array: of several choices, or of real numbers within ranges."""

    shape: tuple[PositiveInt, ...]
    choices: tuple[Choice, ...] = ()
    """Each has one output for each of its numbers, and the highest wins."""
    ranges: tuple[tuple[float | None, float | None], ...] = ()
    """Each has one output, which tanh fits into the range; at an open end it is only clipped."""

    @property
    def outputs(self) -> int:
        return len(self.ranges) + sum(choice.count for choice in self.choices)

    def decode(self, outputs: Singles) -> NDArray[Any]:
        """One action for each row of outputs."""
        columns: list[Any] = []
        for choice in self.choices:
            columns.append(choice.first + outputs[:, : choice.count].argmax(axis=1))
            outputs = outputs[:, choice.count :]
        for column, (low, high) in zip(outputs.T, self.ranges, strict=False):
            fitted = column
            if low is not None and high is not None:
                fitted = low + (high - low) * (np.tanh(column) + 1) / 2
            columns.append(np.clip(fitted, low, high))
        return np.stack(columns, axis=1).reshape(-1, *self.shape)


class Interface(Record):
    observations: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    """With `controls`, these name the outputs."""
    pieces: tuple[Piece, ...] = ()
    """Empty if an observation is a flat sequence of numbers."""
    first_action: int = 0
    """The number of the first action."""
    controls: Controls | None = None

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if self.pieces and sum(piece.width for piece in self.pieces) != len(self.observations):
            raise ValueError("the pieces do not add up to the observations")
        if controls := self.controls:
            entries = len(controls.choices) + len(controls.ranges)
            if (controls.outputs, entries) != (len(self.actions), math.prod(controls.shape)):
                raise ValueError("the controls do not add up to the actions")
        return self

    def lacks(self, part: Part) -> str | None:
        """The first thing that `part` needs and does not find here."""
        if not isinstance(part, Reader):
            return None
        observations = set(self.observations)
        missing = [name for name in part.observations if name not in observations]
        missing += [name for name in part.actions if name not in self.actions]
        if missing:
            return repr(missing[0])
        gives_all = (isinstance(part, Network) and part.threshold is None) or (
            isinstance(part, Tree) and part.output_leaves
        )
        if self.controls and not (gives_all and part.actions == self.actions):
            return "action that is a single choice"
        return None

    def encode(self, observation: Any, out: Singles) -> None:
        """Write an observation to `out`, in the order of `observations`."""
        if self.pieces:
            for piece in self.pieces:
                piece.encode(observation, out[: piece.width])
                out = out[piece.width :]
        elif isinstance(observation, Mapping):
            out[:] = [observation.get(name, math.nan) for name in self.observations]
        elif len(observation) == len(out):
            out[:] = observation
        else:
            raise ValueError(f"An observation has {len(out)} values here, not {len(observation)}.")

    def decode(self, chosen: NDArray[np.int64], outputs: Singles) -> Sequence[Any]:
        if self.controls:
            return list(self.controls.decode(outputs))
        numbers: list[int] = (chosen + self.first_action).tolist()
        return numbers
