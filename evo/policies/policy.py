"""A policy, as it is held in memory and stored in `policy.json`."""

import json
import math
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    field_serializer,
    field_validator,
    model_validator,
)

from evo.errors import InputError, look_up
from evo.policies.interface import Interface
from evo.policies.parts import Float32, Part, Point, Reader, Tree
from evo.support.arrays import Floats
from evo.support.records import Record

if TYPE_CHECKING:
    from evo.policies.compiled.actor import Actor

_ACTING = Lock()  # A policy's actor has one set of buffers.
_INFINITE = "@infinite"  # Strict JSON has no infinity, so {this: its sign} stands for it.


class TaskId(Record):
    model_config = ConfigDict(allow_inf_nan=True)  # An open bound is infinite.

    name: str
    version: int = 1
    options: dict[str, JsonValue] = Field(default_factory=dict)
    source: str | None = None
    """The fingerprint of a user's own code or tables."""

    @field_serializer("options", when_used="json")
    def _without_infinities(self, options: dict[str, JsonValue]) -> Any:
        return _as_strict(options)

    @field_validator("options")
    @classmethod
    def _with_infinities(cls, options: dict[str, JsonValue]) -> Any:
        return json.loads(json.dumps(_as_strict(options)), object_hook=_restored)


def _as_strict(options: dict[str, JsonValue]) -> Any:
    def stand_in(constant: str) -> dict[str, int]:
        if constant == "NaN":
            raise ValueError("NaN is no value; give a number")
        return {_INFINITE: 1 if constant == "Infinity" else -1}

    return json.loads(json.dumps(options), parse_constant=stand_in)


def _restored(entry: dict[str, Any]) -> Any:
    return entry[_INFINITE] * math.inf if entry.get(_INFINITE) in (1, -1) else entry


class Policy(Record):
    """One part for each kind of decision, over one vector that holds their parameters in order."""

    task: TaskId
    interface: Interface = Interface()
    parts: dict[str, Part] = Field(min_length=1)
    parameters: tuple[Float32, ...]

    @model_validator(mode="after")
    def _parameters_fit_parts(self) -> Self:
        needed = sum(part.size for part in self.parts.values())
        if needed != len(self.parameters):
            raise ValueError(f"its parts need {needed} parameters, not {len(self.parameters)}")
        # Compiled code follows indices unchecked.
        for part, values in self.pieces().values():
            if missing := self.interface.lacks(part):
                raise ValueError(f"its interface has no {missing}")
            if isinstance(part, Tree) and not part.can_follow(values):
                raise ValueError("its tree names an observation or action that it does not list")
        return self

    def act(self, observation: Any, *, legal: Any = None, decision: str | None = None) -> Any:
        """The action for one observation, in the form that the game takes it.

        An observation is what the game gives, or a mapping from names to numbers. `legal` has
        a flag for each action, as Gymnasium's `info["action_mask"]` has. A network with memory
        remembers from call to call, until `reset`.
        """
        decision = decision or next(iter(self.parts))
        part = look_up("decision", decision, self.parts)
        if not isinstance(part, Reader):
            raise InputError(f"A {part} cannot act outside its game.")
        actor = self._actor
        with _ACTING:
            self.interface.encode(observation, actor.seen[0])
            for index in np.flatnonzero(np.isnan(actor.seen[0])):
                if (name := self.interface.observations[index]) in part.observations:
                    raise InputError(f"The observation {name!r} is missing or NaN.")
            actor.legal[0] = True if legal is None else self.interface.legal_flags(legal)
            return actor.actions(list(self.parts).index(decision))[0]

    def reset(self) -> None:
        """Clear the memory, as at the start of an episode."""
        if "_actor" in vars(self):
            self._actor.memories[:] = 0

    @cached_property
    def _actor(self) -> Actor:
        from evo.policies.compiled.actor import Actor  # The engine is built on this module.

        actor = Actor(self.interface, self.parts, self.vector[None], slots=1)
        actor.players[0] = 0
        return actor

    @property
    def vector(self) -> Floats:
        return np.array(self.parameters, dtype=np.float64)

    @property
    def named_parameters(self) -> dict[str, JsonValue]:
        """Of a function with a space, as JSON holds them. Any other policy has none."""
        part = next(iter(self.parts.values()))
        return part.named(self.parameters) if isinstance(part, Point) else {}

    def pieces(self) -> dict[str, tuple[Part, Floats]]:
        """Each decision's part, with that part's parameters."""
        ends = np.cumsum([part.size for part in self.parts.values()])
        pairs = zip(self.parts.values(), np.split(self.vector, ends), strict=False)
        return dict(zip(self.parts, pairs, strict=True))

    def __repr__(self) -> str:
        return f"<Policy for {self.task.name}: {self}, {len(self.parameters):,} parameters>"

    def __str__(self) -> str:
        named = len(self.parts) > 1
        return "; ".join(f"{name}: " * named + str(part) for name, part in self.parts.items())
