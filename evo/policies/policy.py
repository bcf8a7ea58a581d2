"""A policy, as it is held in memory and stored in `policy.json`."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from evo.arrays import Floats
from evo.policies.parts import Part, Tree
from evo.records import Record

LARGEST_PARAMETER = 1e30  # leaves room in float32


class TaskId(Record):
    name: str
    version: int = 1
    options: dict[str, JsonValue] = Field(default_factory=dict)


class Policy(Record):
    """One part for each kind of decision, over one vector that holds their parameters in order."""

    task: TaskId
    parts: dict[str, Part] = Field(min_length=1)
    parameters: tuple[Annotated[float, Field(ge=-LARGEST_PARAMETER, le=LARGEST_PARAMETER)], ...]

    @model_validator(mode="after")
    def _parameters_fit_parts(self) -> Self:
        needed = sum(part.size for part in self.parts.values())
        if needed != len(self.parameters):
            raise ValueError(f"its parts need {needed} parameters, not {len(self.parameters)}")
        for _, part, values in self.pieces():
            # Compiled code follows these indices unchecked.
            if isinstance(part, Tree) and not (
                np.isin(values[: 2 * part.tests : 2], range(len(part.observations))).all()
                and np.isin(values[2 * part.tests :], range(len(part.actions))).all()
            ):
                raise ValueError("its tree names an observation or action that it does not list")
        return self

    @property
    def vector(self) -> Floats:
        return np.array(self.parameters, dtype=np.float64)

    def pieces(self) -> Iterator[tuple[str, Part, Floats]]:
        """Each decision with its part and that part's parameters."""
        rest = self.vector
        for decision, part in self.parts.items():
            values, rest = np.split(rest, [part.size])
            yield decision, part, values

    def __str__(self) -> str:
        return "; ".join(map(str, self.parts.values()))
