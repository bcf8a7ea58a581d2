"""How a policy meets its game: what an observation is made of, and what an action means."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from numbers import Real
from operator import getitem
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt, model_validator

from evo.errors import InputError
from evo.game import Button, Range
from evo.policies.parts import LARGEST_PARAMETER, Network, Part, Reader, Tree
from evo.support.arrays import Flags, Floats32
from evo.support.records import Record

type NumberType = Literal[
    "float16", "float64", "int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64"
]
_ALMOST_ONE = 1 - 1e-7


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

    def __str__(self) -> str:
        return ".".join(map(str, ("obs", *self.path)))

    def encode(self, observation: Any, out: Floats32) -> None:
        values = np.ravel(reduce(getitem, self.path, observation))
        if len(values) != (count := self.numbers or len(self.choices)):
            raise InputError(f"{self} has {count} values here, not {len(values)}.")
        if self.numbers:
            out[:] = values
            return
        out[:] = 0
        for value, choice in zip(values.tolist(), self.choices, strict=True):
            if not 0 <= value - choice.first < choice.count or value % 1:
                raise InputError(f"{self} is {value}, which lies outside its space.")
            out[int(value) - choice.first] = 1
            out = out[choice.count :]


class Controls(Record):
    """An action that is an array: of several choices, or of real numbers within ranges."""

    shape: tuple[PositiveInt, ...]
    choices: tuple[Choice, ...] = ()
    """Each has one output for each of its numbers, and the highest wins."""
    ranges: tuple[tuple[float | None, float | None], ...] = ()
    """Each has one output, which tanh fits into the range; at an open end it is only clipped."""
    buttons: tuple[NonNegativeInt, ...] = ()
    """The places of the ranges that give only their ends: the upper for an output above zero."""
    dtype: NumberType | None = None
    """The type of the array, unless it is int64 for choices or float32 for ranges."""

    @property
    def outputs(self) -> int:
        return len(self.ranges) + sum(choice.count for choice in self.choices)

    def decode(self, outputs: Floats32) -> NDArray[Any]:
        """One action for each row of outputs."""
        columns: list[Any] = []
        for choice in self.choices:
            columns.append(choice.first + outputs[:, : choice.count].argmax(axis=1))
            outputs = outputs[:, choice.count :]
        for place, (low, high) in enumerate(self.ranges):
            fitted = column = outputs[:, place]
            if place in self.buttons:
                fitted = np.where(column > 0, np.float32(high), np.float32(low))
            elif low is not None and high is not None:
                fitted = low + (high - low) * (np.tanh(column) + 1) / 2
            # In the action's own type, since a limit that is rounded to float32 may lie outside.
            columns.append(np.clip(np.asarray(fitted, self.dtype), low, high))
        return np.asarray(np.stack(columns, axis=1), self.dtype).reshape(-1, *self.shape)

    def outputs_for(self, values: Floats32) -> Floats32:
        """The outputs that give these rows of values, for closed ranges."""
        lows, highs = np.array(self.ranges).T
        squashed = np.clip(2 * (values - lows) / (highs - lows) - 1, -_ALMOST_ONE, _ALMOST_ONE)
        return np.asarray(np.arctanh(squashed), np.float32)


def controls_for(actions: Sequence[str] | Mapping[str, Range | Button]) -> Controls | None:
    """Of a game's declared actions."""
    if not isinstance(actions, Mapping):
        if any(isinstance(own, Range | Button) for own in actions):
            raise InputError('Give ranges and buttons with names, as in {"fire": evo.Button()}.')
        return None
    buttons = [place for place, own in enumerate(actions.values()) if isinstance(own, Button)]
    ranges = [_ends(name, control) for name, control in actions.items()]
    return Controls(shape=(len(actions),), ranges=tuple(ranges), buttons=tuple(buttons))


def _ends(name: str, control: object) -> tuple[float, float]:
    """Rounded inwards to float32, so that no action lies outside them."""
    if isinstance(control, Button):
        return 0, 1
    if not isinstance(control, Range):
        raise InputError(f"The action {name!r} must be an evo.Range(low, high) or an evo.Button().")
    if all(isinstance(end, Real) and abs(end) <= LARGEST_PARAMETER for end in control):
        low, high = np.float32(control.low), np.float32(control.high)
        first = float(low if float(low) >= control.low else np.nextafter(low, high))
        last = float(high if float(high) <= control.high else np.nextafter(high, low))
        if first < last:
            return first, last
    raise InputError(f"The range of {name!r} needs two finite numbers, the lower one first.")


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

    @classmethod
    def declared(
        cls, observations: Iterable[str], actions: Sequence[str] | Mapping[str, Range | Button]
    ) -> Self:
        """As a game states it."""
        names = {"observations": tuple(observations), "actions": tuple(actions)}
        return cls.checked({**names, "controls": controls_for(actions)}, "game attribute")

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

    def encode(self, observation: Any, out: Floats32) -> None:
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
            raise InputError(f"An observation has {len(out)} values here, not {len(observation)}.")

    def legal_flags(self, mask: Any) -> Flags:
        """A flag for each action. Several choices have a mask each, or all of them in a row."""
        choices = self.controls.choices if self.controls else ()
        flags = _flattened(mask)
        if len(flags) != len(self.actions) or not ((flags == 0) | (flags == 1)).all():
            raise InputError(
                f"An action mask needs {len(self.actions)} flags, with 1 for legal and 0 otherwise."
            )
        starts = [0, *accumulate(choice.count for choice in choices[:-1])]
        legal = flags.astype(np.bool_)
        if not np.logical_or.reduceat(legal, starts).all():
            raise InputError("The action mask leaves no legal action. Allow one, or end the game.")
        return legal

    def decode(self, chosen: NDArray[np.int64], outputs: Floats32, legal: Flags) -> Sequence[Any]:
        if controls := self.controls:
            ratings = np.where(legal, outputs, -np.inf) if controls.choices else outputs
            arrays = controls.decode(ratings)
            return list(arrays if controls.shape else map(np.asarray, arrays))
        numbers: list[int] = (chosen + self.first_action).tolist()
        return numbers


def _flattened(mask: Any) -> NDArray[Any]:
    if isinstance(mask, list | tuple) and mask and not np.isscalar(mask[0]):
        return np.concatenate([_flattened(part) for part in mask])
    return np.ravel(mask)
