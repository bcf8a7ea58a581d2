"""Game + policy family = task."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from pydantic import ConfigDict, Field, PositiveInt

from evo.arenas.base import Arena
from evo.arenas.scores import Context, Scores
from evo.errors import InputError, look_up
from evo.game import Decision, Scale
from evo.optimizers.spaces import Reals
from evo.parallel.workers import Workers
from evo.policies import growth, trees
from evo.policies.parts import (
    MAX_MEMORY,
    MAX_PARAMETERS,
    MAX_TREE_DEPTH,
    Activation,
    Input,
    Network,
    Part,
    Tree,
)
from evo.policies.policy import Policy
from evo.policies.tree_space import TreeSpace
from evo.problems.task import Task
from evo.support.arrays import Floats, Ints
from evo.support.records import Record
from evo.support.shell import evo_command

MAX_LAYERS = 32
NEAR = 0.1  # of the size of the weights


class Architecture(Record):
    """The settings that shape a game's policy. A task's own families may add to them."""

    model_config = ConfigDict(extra="allow")

    family: str = "network"
    inputs: tuple[str, ...] | None = None
    """Fewer observations than the task offers."""
    actions: tuple[str, ...] | None = None
    """Fewer actions than the task offers."""
    hidden: tuple[PositiveInt, ...] = Field((16,), max_length=MAX_LAYERS)
    activation: Activation = "tanh"
    bias: bool = True
    memory: int = Field(0, ge=0, le=MAX_MEMORY)
    threshold: float | None = None
    gain: float = Field(1.0, gt=0, le=100)
    """A factor on the random first weights."""
    scaled: bool = True
    """Whether a network sees the observations by their scales, or as they are."""
    scales: dict[str, Scale] | None = None
    """In place of the arena's."""
    depth: int = Field(5, ge=1, le=MAX_TREE_DEPTH)
    fixed: dict[str, Policy] = Field(default_factory=dict)
    """The decisions that are not trained, and whose part makes each."""

    def trained(self, arena: Arena) -> Iterator[tuple[str, Decision]]:
        for name in self.fixed:
            look_up("decision", name, arena.decisions)
        for name, decision in arena.decisions.items():
            if name not in self.fixed:
                narrowed = self.inputs or decision.observations, self.actions or decision.actions
                yield name, decision if decision.shared else Decision(*narrowed)


class PolicyTask[P: (Network, Tree)](Task):
    """The parameters of one part for each of an arena's decisions."""

    def __init__(self, arena: Arena, parts: Mapping[str, P], fixed: Mapping[str, Policy]) -> None:
        self.arena = arena
        self.parts: Mapping[str, P] = parts
        self.size = sum(part.size for part in parts.values())
        self.all_parts: dict[str, Part] = dict(parts)
        self.fixed_values = np.empty(0)
        for decision, policy in fixed.items():
            part, values = look_up(
                f"decision of that {policy.task.name} player:", decision, policy.pieces()
            )
            self.all_parts[decision] = part
            self.fixed_values = np.append(self.fixed_values, values)
        if not parts:
            raise InputError("Every decision is fixed, so there is nothing to train.")
        if self.size > MAX_PARAMETERS:
            raise InputError(
                f"The policy has {self.size:,} parameters, and the limit is {MAX_PARAMETERS:,}. "
                "Make it smaller."
            )
        for part in self.all_parts.values():
            if missing := arena.interface.lacks(part):
                described = evo_command("tasks", arena.id.name)
                raise InputError(f"{arena.id.name} has no {missing}. See: {described}")

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        return self.arena.play(self.all_parts, self._completed(candidates), seeds, context, workers)

    def prepare(self, context: Context) -> None:
        self.arena.prepare(self.all_parts, context)

    def policy(self, candidate: Floats) -> Policy:
        values = self._completed(candidate[None]).astype(np.float32)
        return self.arena.policy(self.all_parts, values.ravel().tolist())

    def _completed(self, candidates: Floats) -> Floats:
        if not len(self.fixed_values):
            return candidates
        return np.hstack([candidates, np.tile(self.fixed_values, (len(candidates), 1))])

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        self.arena.admit(policy)
        pieces, grown = policy.pieces(), []
        for decision, large in self.parts.items():
            small, values = pieces[decision]
            if not isinstance(small, type(large)):
                kind = type(large).__name__.lower()
                raise InputError(f"A {kind} cannot start from a {small}. Give --init a {kind}.")
            grown.append(self._grow(small, values, large, rng))
        return np.concatenate(grown)

    @abstractmethod
    def near(self, candidate: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Neighbours as rows."""

    @abstractmethod
    def _grow(self, small: P, values: Floats, large: P, rng: np.random.Generator) -> Floats: ...


class NetworkTask(PolicyTask[Network]):
    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        networks, scales = {}, architecture.scales or arena.scales
        if not architecture.scaled:
            scales = dict.fromkeys(scales, Scale())
        shape = architecture.model_dump(
            include={"hidden", "activation", "bias", "memory", "threshold"}
        )
        for name, (observations, actions, shared) in architecture.trained(arena):
            inputs = []
            for observation in observations:
                scale = look_up("observation", observation, scales)._asdict()
                inputs.append(Input(name=observation, **scale))
            networks[name] = Network.checked(
                {"inputs": inputs, "actions": actions, "shared": shared, **shape}
            )
        super().__init__(arena, networks, architecture.fixed)
        self.space, self._gain = Reals(self.size, self.sample), architecture.gain

    def near(self, candidate: Floats, count: int, rng: np.random.Generator) -> Floats:
        return rng.normal(candidate, NEAR * np.sqrt(np.mean(candidate**2)), (count, self.size))

    def sample(self, rng: np.random.Generator) -> Floats:
        draws = [growth.random_parameters(network, rng) for network in self.parts.values()]
        return self._gain * np.concatenate(draws)

    def _grow(
        self, small: Network, values: Floats, large: Network, rng: np.random.Generator
    ) -> Floats:
        return growth.grow(
            small, values, large, rng, keep_scale=bool(self.arena.interface.controls)
        )


class TreeTask(PolicyTask[Tree]):
    space: TreeSpace

    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        if architecture.memory:
            raise InputError("A decision tree has no memory. Drop --memory.")
        shape = {"depth": architecture.depth, "output_leaves": bool(arena.interface.controls)}
        parts = {
            name: Tree.checked(
                {"observations": tuple(dict.fromkeys(observations)), "actions": actions, **shape}
            )
            for name, (observations, actions, _) in architecture.trained(arena)
        }
        super().__init__(arena, parts, architecture.fixed)
        self.space = TreeSpace(list(parts.values()), arena.scales)

    def near(self, candidate: Floats, count: int, rng: np.random.Generator) -> Floats:
        return self.space.neighbours(candidate, count, rng)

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
