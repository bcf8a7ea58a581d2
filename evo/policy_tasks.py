"""Game + policy family = task."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Generic, Literal, TypeVar

import numpy as np
from pydantic import Field, PositiveInt

from evo.arena import Arena
from evo.arrays import Floats, Ints
from evo.errors import InputError, look_up
from evo.game import Decision
from evo.policies import growth, trees
from evo.policies.parts import MAX_TREE_DEPTH, Activation, Input, Network, Tree
from evo.policies.policy import Policy
from evo.policies.tree_space import TreeSpace
from evo.records import Record
from evo.spaces import Reals
from evo.task import Context, Scores, Task
from evo.workers import Workers

MAX_PARAMETERS = 1_000_000
MAX_LAYERS = 32

P = TypeVar("P", Network, Tree)


class Architecture(Record):
    """The settings that shape a game's policy."""

    family: str = "network"
    inputs: tuple[str, ...] | None = None
    """Fewer observations than the task offers."""
    actions: tuple[str, ...] | None = None
    """Fewer actions than the task offers."""
    hidden: tuple[PositiveInt, ...] = Field((16,), max_length=MAX_LAYERS)
    activation: Activation = "tanh"
    bias: bool = True
    threshold: float | None = None
    scaled: bool = True
    start: Literal["normal", "uniform"] = "normal"
    """Random weights: normal with variance 1 / fan-in, or uniform on [0, 1)."""
    depth: int = Field(5, ge=1, le=MAX_TREE_DEPTH)

    def narrowed(self, decision: Decision) -> Decision:
        return Decision(self.inputs or decision.observations, self.actions or decision.actions)


class PolicyTask(Task, Generic[P]):
    """The parameters of one part for each of an arena's decisions."""

    def __init__(self, arena: Arena, parts: Mapping[str, P]) -> None:
        self.arena = arena
        self.parts: Mapping[str, P] = parts
        self.size = sum(part.size for part in parts.values())
        if self.size > MAX_PARAMETERS:
            raise InputError(
                f"The policy has {self.size:,} parameters, and the limit is {MAX_PARAMETERS:,}. "
                "Make it smaller."
            )
        for part in parts.values():
            if missing := arena.interface.lacks(part):
                raise InputError(
                    f"{arena.id.name} has no {missing}. See: evo tasks {arena.id.name}"
                )

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        return self.arena.play(self.parts, candidates, seeds, context, workers)

    def prepare(self, context: Context) -> None:
        self.arena.prepare(self.parts, context)

    def policy(self, candidate: Floats) -> Policy:
        return self.arena.policy(self.parts, candidate.astype(np.float32).tolist())

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        self.arena.admit(policy)
        pieces = {decision: (part, values) for decision, part, values in policy.pieces()}
        grown = []
        for decision, large in self.parts.items():
            small, values = pieces[decision]
            if not isinstance(small, type(large)):
                kind = type(large).__name__.lower()
                raise InputError(f"A {kind} cannot start from a {small}. Give --init a {kind}.")
            grown.append(self._grow(small, values, large, rng))
        return np.concatenate(grown)

    @abstractmethod
    def _grow(self, small: P, values: Floats, large: P, rng: np.random.Generator) -> Floats: ...


class NetworkTask(PolicyTask[Network]):
    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        networks, scales = {}, arena.scales
        shape = architecture.model_dump(include={"hidden", "activation", "bias", "threshold"})
        for name, decision in arena.decisions.items():
            observations, actions = architecture.narrowed(decision)
            inputs = []
            for observation in observations:
                scale = look_up("observation", observation, scales)._asdict()
                inputs.append(Input(name=observation, **(scale if architecture.scaled else {})))
            networks[name] = Network.checked({"inputs": inputs, "actions": actions, **shape})
        super().__init__(arena, networks)
        self.start = architecture.start
        self.space = Reals(self.size, self._sample)

    def _sample(self, rng: np.random.Generator) -> Floats:
        if self.start == "uniform":
            return rng.random(self.size)
        return np.concatenate([growth.random_parameters(n, rng) for n in self.parts.values()])

    def _grow(
        self, small: Network, values: Floats, large: Network, rng: np.random.Generator
    ) -> Floats:
        return growth.grow(small, values, large, rng)


class TreeTask(PolicyTask[Tree]):
    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        shape = {"depth": architecture.depth, "output_leaves": bool(arena.interface.controls)}
        parts = {
            name: Tree.checked(architecture.narrowed(decision)._asdict() | shape)
            for name, decision in arena.decisions.items()
        }
        super().__init__(arena, parts)
        self.space = TreeSpace(list(parts.values()), arena.scales)

    def _grow(self, small: Tree, values: Floats, large: Tree, rng: np.random.Generator) -> Floats:
        root = trees.unflatten(small, values)
        if trees.depth_of(root) > large.depth:
            raise InputError(f"That tree needs --depth {trees.depth_of(root)} or more.")
        try:
            return np.array(trees.flatten(root, large))
        except ValueError:
            raise InputError(
                "That tree uses observations or actions that this one lacks."
            ) from None


FAMILIES: dict[str, Callable[[Arena, Architecture], Task]] = {
    "network": NetworkTask,
    "tree": TreeTask,
}
