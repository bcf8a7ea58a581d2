"""What a compiled game provides, and the helpers that its rules may call.

A game is written for one episode, as functions of a state record. The engine decides how many
episodes run side by side.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from evo.compiling.marks import compiled, compiled_apart
from evo.compiling.simd import as_float32, copy_record, stack
from evo.errors import InputError
from evo.support.arrays import Flags, Floats32

__all__ = [
    "ENGINE_FIELDS",
    "RULES",
    "Button",
    "Decision",
    "Game",
    "Range",
    "Scale",
    "State",
    "Tables",
    "below",
    "compiled",
    "compiled_apart",
    "copy_record",
    "stack",
    "uniform",
    "write",
]

# A record's fields and a game's tables are typed by Numba, when the game is compiled.
type State = Any
type Tables = Any

RULES = ("reset", "observe", "step", "turn", "forbid", "script")
ENGINE_FIELDS = {"seed": np.uint32, "draws": np.uint32}


class Scale(NamedTuple):
    """An observation's usual middle and spread. Networks see (value - center) / spread."""

    center: float = 0.0
    spread: float = 1.0


class Range(NamedTuple):
    """A continuous action: a real number from `low` to `high`."""

    low: float
    high: float


class Button(NamedTuple):
    """An action that is 0 or 1, whatever the others are."""


class Decision(NamedTuple):
    """One kind of choice: the observations that bear on it and the actions it picks from."""

    observations: tuple[str, ...]
    actions: tuple[str, ...]
    shared: bool = False
    """Whether the observations are an equally long row for each action, for one scorer to rate."""


class _OnlyDecision(dict[str, Decision]):
    """Of a game that names none. It is made anew when `dataclasses.replace` carries it over."""


@compiled
def _only_turn(state: State, tables: Tables) -> tuple[int, int]:
    return 0, 0


@compiled
def _all_legal(state: State, tables: Tables, legal: Flags) -> None:
    pass


@compiled
def _no_script(state: State, tables: Tables, script: int) -> int:
    return 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Game:
    """The rules of a game. Its functions are compiled, and allocate nothing."""

    name: str
    version: int = 1
    fields: Mapping[str, DTypeLike]
    """The state, zero when `reset` is called. The engine adds `seed`, `draws` and the metrics."""
    observations: Mapping[str, Scale]
    meanings: Mapping[str, str] = field(default_factory=dict)
    """What each observation is, with its unit. In a key, `*` stands for any text."""
    actions: tuple[str, ...] | Mapping[str, Range | Button]
    """Names, of which a player picks one; or controls, of which it sets all."""
    max_steps: int
    reset: Callable[[State, Tables], None]
    observe: Callable[[State, Tables, Floats32], None]
    """Writes what the seat to move can see, in the order of `observations`."""
    step: Callable[[State, Tables, Any], bool]
    """Applies an index of `actions` or an array of controls, adds to `state.score`, and says
    whether the game is over."""
    metrics: tuple[str, ...] = ()
    """Results beside `score`. The engine adds a field for each: a float, or one a seat."""
    tables: Tables = ()
    """Read-only data: a tuple of arrays and numbers. New values need no new compilation."""
    seats: int = 1
    simultaneous: bool = False
    """Whether `step` gets the moves of all seats at once. `state.seat` says who is being asked."""
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    turn: Callable[[State, Tables], tuple[int, int]] = _only_turn
    """The seat to move, and the index of its kind of decision."""
    forbid: Callable[[State, Tables, Flags], None] = _all_legal
    """Clears the flags of the illegal actions. At least one must stay."""
    scripts: tuple[str, ...] = ()
    script: Callable[..., Any] = _no_script
    """The action of the script with that index. Controls it writes to a fourth parameter."""
    draw: Callable[[State], Any] | None = None
    """For replays, in plain Python: a string, or a list of shapes such as `evo.Circle`."""
    checked: bool = False
    """Set on the engine's copy of a user's game, which checks itself and scores in float64."""
    has_luck: bool = True
    """Cleared on that copy, if no rule draws a random number or reads the seed."""

    def __post_init__(self) -> None:
        for name in RULES:
            if isinstance(rule := getattr(self, name), FunctionType):
                compiled(rule)
        if not (self.observations and self.actions and self.max_steps > 0 and self.seats > 0):
            raise InputError("A game needs observations, actions, seats and a positive max_steps.")
        if not self.decisions or isinstance(self.decisions, _OnlyDecision):
            only = Decision(tuple(self.observations), tuple(self.actions))
            object.__setattr__(self, "decisions", _OnlyDecision(act=only))

    @property
    def control_count(self) -> int:
        return len(self.actions) if isinstance(self.actions, Mapping) else 0

    @property
    def offered(self) -> Flags:
        """[decision, action]"""
        names = list(self.actions)
        return np.array([np.isin(names, own.actions) for own in self.decisions.values()])

    @property
    def results(self) -> tuple[str, ...]:
        return ("score", *self.metrics)

    @property
    def result_type(self) -> type[np.floating[Any]]:
        return np.float64 if self.checked else np.float32

    @property
    def result_shape(self) -> tuple[int, ...]:
        return () if self.seats == 1 else (self.seats,)

    @cached_property
    def state_dtype(self) -> np.dtype[np.void]:
        """Results come first, so that the engine can read them without knowing their names."""
        results = dict.fromkeys(self.results, (self.result_type, self.result_shape))
        fields = {**results, **ENGINE_FIELDS, **self.fields, **results}
        return np.dtype(list(fields.items()), align=True)

    @property
    def fits_lanes(self) -> bool:
        """Whether every step of every episode asks one seat the same, unrestricted question."""
        return self.turn is _only_turn and self.forbid is _all_legal


@compiled
def _scramble(bits: np.uint32) -> np.uint32:
    """A bijection of 32 bits, with the constants of Chris Wellons's lowbias32."""
    bits = np.uint32((bits ^ (bits >> np.uint32(16))) * np.uint64(0x7FEB352D))
    bits = np.uint32((bits ^ (bits >> np.uint32(15))) * np.uint64(0x846CA68B))
    return np.uint32(bits ^ (bits >> np.uint32(16)))


@compiled
def uniform(state: State) -> np.float32:
    """The episode's next random number in [0, 1): a function of its seed and a counter."""
    state.draws += 1
    # The key enters twice, so that no episode's stream is another's, shifted.
    key = _scramble(state.seed)
    bits = _scramble(_scramble(np.uint32(key + state.draws)) ^ key)
    return np.float32(np.int32(bits >> np.uint32(8))) * np.float32(2.0**-24)


@compiled
def below(state: State, limit: int) -> np.int32:
    """A random whole number from 0 to `limit` - 1, for limits far below 2**24."""
    return np.int32(uniform(state) * np.float32(limit))


@compiled
def write(out: Floats32, start: int, values: tuple[Any, ...]) -> None:
    """Copy a group of observations to `out[start:]`."""
    floats = as_float32(values)
    for offset in range(len(floats)):
        out[start + offset] = floats[offset]
