"""Named parameters: reals, whole numbers, log scales and categories in one domain."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any, cast

import numpy as np
from pydantic import JsonValue

from evo.arenas.domains import LARGEST_WHOLE, Box
from evo.errors import InputError
from evo.optimizers.dimensions import Range, parse_dimension
from evo.policies.parts import Point
from evo.support.arrays import Floats
from evo.support.fingerprint import without_address
from evo.support.records import read_toml
from evo.support.user_code import shown

CHOSEN_KEY, OTHER_KEY = 0.75, 0.25
"""Far enough apart to hold a choice, and near enough for a search to reconsider it."""
MOST_CHOICES = 1000  # Each is a coordinate to the optimizer.


class _Number:
    """One coordinate, on the range's own scale. A whole number owns all that rounds to it."""

    def __init__(self, low: float, high: float, *, log: bool, is_whole: bool) -> None:
        self.low, self.high, self.log, self.is_whole = low, high, log, is_whole
        margin = 0.5 * (is_whole and low < high)
        self.bounds = [(*self.encoded(low - margin), *self.encoded(high + margin))]

    def decoded(self, coordinates: Floats) -> Floats:
        entry = np.exp(coordinates[..., 0]) if self.log else coordinates[..., 0]
        return np.asarray(np.clip(np.rint(entry) if self.is_whole else entry, self.low, self.high))

    def encoded(self, entry: float) -> list[float]:
        return [math.log(entry) if self.log else entry]

    def neighbour(self, entry: float, rng: np.random.Generator) -> float:
        step = int(rng.choice([-1, 1]))
        return entry + step if self.low <= entry + step <= self.high else entry - step


class _Category:
    """A key for each choice, of which the highest wins. So no choice lies between two others."""

    low, is_whole = 0, True

    def __init__(self, count: int) -> None:
        self.high, self.bounds = count - 1, [(0.0, 1.0)] * count

    def decoded(self, coordinates: Floats) -> Floats:
        return np.asarray(coordinates.argmax(axis=-1), np.float64)

    def encoded(self, entry: float) -> list[float]:
        return [CHOSEN_KEY if index == entry else OTHER_KEY for index in range(self.high + 1)]

    def neighbour(self, entry: float, rng: np.random.Generator) -> float:
        return (entry + int(rng.integers(self.high)) + 1) % (self.high + 1)


class Named:
    """x has an entry for each name: a number, or the index of a choice."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self.dimensions = {name: _dimension(name, entry) for name, entry in entries.items()}
        self._axes = [_axis(dimension) for dimension in self.dimensions.values()]
        bounds = np.array([pair for axis in self._axes for pair in axis.bounds], np.float64)
        self._box = Box(bounds, len(bounds))
        ends = np.cumsum([len(axis.bounds) for axis in self._axes]).tolist()
        self._slices = list(map(slice, [0, *ends[:-1]], ends, strict=True))
        self._stepped = [
            index for index, axis in enumerate(self._axes) if axis.is_whole and axis.low < axis.high
        ]
        self.space = replace(self._box.space, jump=self._jump if self._stepped else None)
        kinds = {name: _kind(dimension) for name, dimension in self.dimensions.items()}
        self.point = Point.checked({"size": len(kinds), "names": kinds}, "space")

    def contains(self, x: Floats) -> bool:
        return all(map(_holds, self._axes, x.tolist(), strict=True))

    def decoded(self, candidates: Floats) -> Floats:
        scaled, pairs = self._box.decoded(candidates), zip(self._axes, self._slices, strict=True)
        return np.stack([axis.decoded(scaled[..., own]) for axis, own in pairs], axis=-1)

    def encoded(self, x: Floats) -> Floats:
        pairs = zip(self._axes, x.tolist(), strict=True)
        return self._box.encoded(np.concatenate([axis.encoded(entry) for axis, entry in pairs]))

    def argument(self, x: Floats) -> dict[str, Any]:
        """The function's keywords."""
        pairs = zip(self.dimensions.items(), x.tolist(), strict=True)
        return {name: _value(dimension, entry) for (name, dimension), entry in pairs}

    def located(self, values: Any, what: str) -> Floats:
        """The x with these values by name. Fixed parameters may be left out."""
        if not isinstance(values, Mapping):
            raise InputError(
                f"{what} has no names. Give one with a value for each of {list(self.dimensions)}."
            )
        for name in values.keys() - self.dimensions.keys():
            raise InputError(f"{what} has {name!r}, which the space lacks. Add it to the space.")
        return np.array([self._entry(name, values, what) for name in self.dimensions], np.float64)

    def _entry(self, name: str, values: Mapping[str, Any], what: str) -> float:
        dimension = self.dimensions[name]
        if name not in values:
            if isinstance(dimension, list) and len(dimension) == 1:
                return 0
            raise InputError(f"{what} has no {name!r}. Give one that has, or fix {name!r}.")
        value = values[name]
        if isinstance(dimension, Range):
            if isinstance(value, Real) and _holds(_axis(dimension), float(value)):
                return float(value)
        elif (index := _index(dimension, value)) is not None:
            return index
        raise InputError(
            f"{what} has {name}={shown(value)}, which lies outside the space. Widen the space."
        )

    def _jump(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        x, index = self.decoded(candidate), int(rng.choice(self._stepped))
        x[index] = self._axes[index].neighbour(x[index], rng)
        is_moved = np.zeros(len(self._box.low), np.bool_)
        is_moved[self._slices[index]] = True
        return np.where(is_moved[self._box.free], self.encoded(x), candidate)


def read_space(space: Any) -> dict[str, Any]:
    """The entries of a space, which may be in a TOML file."""
    entries = read_toml(str(space)) if isinstance(space, str | PathLike) else space
    if not (isinstance(entries, Mapping) and entries and all(isinstance(n, str) for n in entries)):
        raise InputError(
            "Give space as a TOML file or a dictionary, with entries such as "
            f'act = ["relu", "tanh"] or lr = {{ low = 0.0, high = 1.0 }} (got {shown(entries)}).'
        )
    if "seed" in entries:
        raise InputError("evo gives the function its seed. Take seed out of the space.")
    return {name: _listed(name, entry) for name, entry in entries.items()}


def _listed(name: str, entry: Any) -> Any:
    """Python's other ways to list choices, as a list."""
    if isinstance(entry, tuple) and len(entry) == 2 and all(type(e) in (int, float) for e in entry):
        raise InputError(
            f"{name}={entry} may mean a range or two choices. "
            f'Write {{"low": {entry[0]}, "high": {entry[1]}}} or {list(entry)}.'
        )
    if isinstance(entry, set | frozenset):
        raise InputError(f"The choices of {name!r} are a set, whose order varies. Give a list.")
    if isinstance(entry, range):
        raise InputError(
            f'Write {name}={entry} as {{"low": ..., "high": ...}}, or as a list if its numbers '
            "are choices without order."
        )
    if isinstance(entry, np.ndarray):
        return entry.tolist()
    return list(entry) if isinstance(entry, tuple) else entry


def _dimension(name: str, entry: Any) -> Range | list[Any]:
    if isinstance(entry, Mapping):
        entry = {key: _label(value) for key, value in entry.items()}  # NumPy's numbers as Python's
    dimension = parse_dimension(name, entry)
    if not isinstance(dimension, Range):
        if len(dimension) > MOST_CHOICES:
            raise InputError(f"{name!r} has over {MOST_CHOICES:,} choices. Give it a range.")
    elif dimension.is_whole and max(-dimension.low, dimension.high) > LARGEST_WHOLE:
        raise InputError(f"Whole numbers end at 2**53. Write the ends of {name!r} as reals.")
    return dimension


def _axis(dimension: Range | list[Any]) -> _Number | _Category:
    if isinstance(dimension, Range):
        low, high = dimension.low, dimension.high
        return _Number(low, high, log=dimension.log, is_whole=dimension.is_whole)
    if len(dimension) <= 2:  # Two have no order to speak of, and one coordinate is less to learn.
        return _Number(0, len(dimension) - 1, log=False, is_whole=True)
    return _Category(len(dimension))


def _holds(axis: _Number | _Category, entry: float) -> bool:
    return axis.low <= entry <= axis.high and not (axis.is_whole and entry % 1)


def _value(dimension: Range | list[Any], entry: float) -> Any:
    if isinstance(dimension, Range):
        return int(entry) if dimension.is_whole else entry
    choice = dimension[int(entry)]
    # A function that changes its list must not change the space.
    return choice.copy() if type(choice) in (list, dict) else choice


def _kind(dimension: Range | list[Any]) -> JsonValue:
    if isinstance(dimension, Range):
        return "whole" if dimension.is_whole else "real"
    return _label(dimension)


def _index(choices: list[Any], value: Any) -> int | None:
    """By identity, or else as they are saved, where true is not 1 but 1.0 may stand for it."""
    label = _label(value)
    labels = [_label(choice) for choice in choices]
    same = (index for index, choice in enumerate(choices) if choice is value)
    alike = (index for index, own in enumerate(labels) if json.dumps(own) == json.dumps(label))
    equal = (index for index, own in enumerate(labels) if own == label)
    return next(iter([*same, *alike, *equal]), None)


def _label(value: Any) -> JsonValue:
    """A choice as JSON holds it. An object is known by its name."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_label(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _label(item) for key, item in value.items()}
    is_finite = type(value) is float and math.isfinite(value)
    if is_finite or value is None or type(value) in (bool, int, str):
        return cast(JsonValue, value)
    return str(getattr(value, "__name__", None) or without_address(value))
