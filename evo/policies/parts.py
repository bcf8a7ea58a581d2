"""The kinds of policy part. A part is a structure; its parameters live in the policy's vector."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import prod
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, JsonValue, PositiveInt, model_validator

from evo.errors import InputError
from evo.support.arrays import Floats
from evo.support.records import Record

type Activation = Literal["tanh", "relu", "sigmoid"]

MAX_PARAMETERS = 1_000_000
MAX_TREE_DEPTH = 12
MAX_MEMORY = 1024
LARGEST_PARAMETER = 1e30  # leaves room in float32

type Float32 = Annotated[float, Field(ge=-LARGEST_PARAMETER, le=LARGEST_PARAMETER)]


class Input(Record):
    """An observation as a network takes it in: (value - center) / spread."""

    name: str
    center: Float32 = 0.0
    spread: float = Field(1.0, ge=1 / LARGEST_PARAMETER)


class Layer(NamedTuple):
    weights: Floats  # [fan_in, width]
    biases: Floats  # [width]; zeros in a bias-free network


class Network(Record):
    """An MLP with linear outputs. It picks the legal action with the highest output."""

    kind: Literal["mlp"] = "mlp"
    inputs: tuple[Input, ...] = Field(min_length=1)
    hidden: tuple[PositiveInt, ...] = ()
    activation: Activation = "tanh"
    bias: bool = True
    actions: tuple[str, ...] = Field(min_length=1)
    threshold: Float32 | None = None
    """If set, one output serves two actions: the second is chosen when it exceeds this."""
    shared: bool = False
    """If set, `inputs` has an equally long row for each action, and one output rates each row."""
    memory: int = Field(0, ge=0, le=MAX_MEMORY)
    """Recurrent units. They follow the inputs, and start an episode at zero. As many outputs follow
    the others, and their tanh is the next memory: in a shared scorer, that of the best legal row.
    """

    @model_validator(mode="after")
    def _outputs_fit_actions(self) -> Self:
        if self.threshold is not None and len(self.actions) != 2:
            raise ValueError("a threshold needs exactly two actions")
        if self.shared and (self.threshold is not None or len(self.inputs) % len(self.actions)):
            raise ValueError("a shared scorer needs one row of inputs an action, and no threshold")
        return self

    @property
    def observations(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.inputs)

    @property
    def shape(self) -> tuple[int, ...]:
        """The widths of its layers, with the memory in the first and the last."""
        inputs = len(self.inputs) // (len(self.actions) if self.shared else 1)
        outputs = 1 if self.shared or self.threshold is not None else len(self.actions)
        return inputs + self.memory, *self.hidden, outputs + self.memory

    @property
    def size(self) -> int:
        return sum((fan_in + self.bias) * width for fan_in, width in pairwise(self.shape))

    def layers(self, parameters: Floats) -> list[Layer]:
        """Split a vector that holds, for each layer, the weights row by row and then the biases."""
        layers = []
        for fan_in, width in pairwise(self.shape):
            block, parameters = np.split(parameters, [(fan_in + self.bias) * width])
            rows = block.reshape(-1, width)
            layers.append(Layer(rows[:fan_in], rows[fan_in] if self.bias else np.zeros(width)))
        return layers

    def flatten(self, layers: list[Layer]) -> Floats:
        return np.concatenate([a.ravel() for layer in layers for a in layer[: 1 + self.bias]])

    def __str__(self) -> str:
        first, *hidden, last = self.shape
        sizes = "-".join(map(str, (first - self.memory, *hidden, last - self.memory)))
        memory = f", memory {self.memory}" if self.memory else ""
        kind = self.activation if hidden else "linear"
        return f"{sizes} {kind}{'' if self.bias else ', bias-free'}{memory}"


class Tree(Record):
    """A complete axis-aligned decision tree over unscaled observations.

    The parameters are an (observation index, threshold) pair for each test, level by level, and
    then an action index for each leaf. A value above the threshold goes right. Where an action is
    an array, each leaf holds all the outputs instead, as a network would give them.
    """

    kind: Literal["tree"] = "tree"
    observations: tuple[str, ...] = Field(min_length=1)
    depth: int = Field(ge=0, le=MAX_TREE_DEPTH)
    actions: tuple[str, ...] = Field(min_length=1)
    output_leaves: bool = False

    @property
    def tests(self) -> int:
        return (1 << self.depth) - 1

    @property
    def size(self) -> int:
        return 2 * self.tests + (self.tests + 1) * (len(self.actions) if self.output_leaves else 1)

    def can_follow(self, parameters: Floats) -> bool:
        tests, leaves = np.split(parameters, [2 * self.tests])
        known_actions = self.output_leaves or np.isin(leaves, range(len(self.actions))).all()
        return bool(known_actions and np.isin(tests[::2], range(len(self.observations))).all())

    def __str__(self) -> str:
        return f"tree of depth {self.depth}"


class Table(Record):
    """A value for each action in each combination of states. It picks the highest legal one.

    The parameters are these values, with the action varying fastest and then the last observation.
    """

    kind: Literal["table"] = "table"
    states: dict[str, PositiveInt]
    """Observations that are whole numbers from 0, and how many values each has."""
    actions: tuple[str, ...] = Field(min_length=1)

    @property
    def observations(self) -> tuple[str, ...]:
        return tuple(self.states)

    @property
    def size(self) -> int:
        return prod(self.states.values()) * len(self.actions)

    def __str__(self) -> str:
        return f"table of {prod(self.states.values()):,} states"


class Script(Record):
    """One of a game's built-in scripts."""

    kind: Literal["script"] = "script"
    name: str

    @property
    def size(self) -> int:
        return 0

    def __str__(self) -> str:
        return f"script {self.name}"


class Point(Record):
    """No player, but the argument of a function: the parameters themselves are the answer."""

    kind: Literal["point"] = "point"
    size: PositiveInt
    names: dict[str, Literal["real", "whole"] | list[JsonValue]] = Field(default_factory=dict)
    """Of named parameters. An entry with a list of choices is an index into it."""

    def named(self, parameters: Sequence[float]) -> dict[str, JsonValue]:
        values: dict[str, JsonValue] = {}
        for (name, kind), entry in zip(self.names.items(), parameters, strict=False):
            if isinstance(kind, str):
                values[name] = int(entry) if kind == "whole" else entry
            elif entry in range(len(kind)):
                values[name] = kind[int(entry)]
            else:
                raise InputError(f"The policy is damaged: {name!r} has no choice {entry:g}.")
        return values

    def __str__(self) -> str:
        return "point"


Reader = Network | Tree | Table
"""A part that acts on observations, and so also outside its game."""
type Part = Annotated[Network | Tree | Table | Script | Point, Field(discriminator="kind")]


def rename(part: Part, observations: Mapping[str, str], actions: Mapping[str, str]) -> Part:
    if isinstance(part, Network):
        inputs = [entry.replace(name=observations[entry.name]) for entry in part.inputs]
        return part.replace(inputs=inputs, actions=[actions[name] for name in part.actions])
    if isinstance(part, Tree):
        seen = [observations[name] for name in part.observations]
        return part.replace(observations=seen, actions=[actions[name] for name in part.actions])
    if isinstance(part, Table):
        states = {observations[name]: count for name, count in part.states.items()}
        return part.replace(states=states, actions=[actions[name] for name in part.actions])
    return part
