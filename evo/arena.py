"""Arenas, where policies play, and the task of training networks in one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from evo.arrays import Floats, Ints
from evo.errors import InputError, look_up
from evo.game import Decision, Scale
from evo.policies import growth
from evo.policies.interface import Interface
from evo.policies.parts import Activation, Input, Network, Part, Point, Script, rename
from evo.policies.policy import Policy, TaskId
from evo.records import Record
from evo.spaces import Reals
from evo.spreading import play_spread
from evo.task import Context, Scores, Task
from evo.workers import Workers

MAX_PARAMETERS = 1_000_000
MAX_LAYERS = 32


class Architecture(Record):
    """The settings that shape a game's policy."""

    hidden: tuple[PositiveInt, ...] = Field((16,), max_length=MAX_LAYERS)
    activation: Activation = "tanh"
    bias: bool = True
    inputs: tuple[str, ...] | None = None
    """Fewer observations than the task offers."""
    actions: tuple[str, ...] | None = None
    """Fewer actions than the task offers."""
    threshold: float | None = None
    scaled: bool = True
    start: Literal["normal", "uniform"] = "normal"
    """Random weights: normal with variance 1 / fan-in, or uniform on [0, 1)."""


class Arena(ABC):
    """Plays episodes of one game."""

    id: TaskId
    interface: Interface
    decisions: Mapping[str, Decision]
    scripts: tuple[str, ...] = ()

    @property
    def scales(self) -> Mapping[str, Scale]:
        return dict.fromkeys(self.interface.observations, Scale())

    @abstractmethod
    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        """`play` within this process, on up to `jobs` threads."""

    def play(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        """Play `parts` with each row of `candidates` as their parameters, on each seed."""
        if workers.cluster:
            return play_spread(self, parts, candidates, seeds, context, workers)[0]
        return self.play_here(parts, candidates, seeds, context, workers.jobs)

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:  # noqa: B027
        """Compile whatever playing `parts` needs."""

    def score(self, policy: Policy, seeds: Ints, context: Context, workers: Workers) -> Scores:
        self.admit(policy)
        return self.play(policy.parts, policy.vector[None], seeds, context, workers)

    def policy(self, parts: Mapping[str, Part], parameters: Iterable[float]) -> Policy:
        return Policy(
            task=self.id, interface=self.interface, parts=dict(parts), parameters=tuple(parameters)
        )

    def renamed(self, policy: Policy) -> Policy:
        """A policy from another task with as many observations and actions, matched by position."""
        theirs, ours = policy.interface, self.interface
        sizes = [(len(side.observations), len(side.actions)) for side in (theirs, ours)]
        if sizes[0] != sizes[1] or not any(self._misfits(policy)):
            return policy
        seen = dict(zip(theirs.observations, ours.observations, strict=True))
        actions = dict(zip(theirs.actions, ours.actions, strict=True))
        parts = {name: rename(part, seen, actions) for name, part in policy.parts.items()}
        return policy if theirs.controls != ours.controls else self.policy(parts, policy.parameters)

    def admit(self, policy: Policy) -> None:
        """Refuse a policy that cannot play here."""
        name = self.id.name
        if policy.task.name == name and policy.task.version != self.id.version:
            raise InputError(
                f"The policy is for version {policy.task.version} of {name}, "
                f"and this is version {self.id.version}. Train a new one."
            )
        for fault in self._misfits(policy):
            raise InputError(
                f"A policy for {policy.task.name} does not fit {name}: {fault}. "
                f"Use a policy trained on {name}."
            )

    def _misfits(self, policy: Policy) -> Iterator[str]:
        if policy.parts.keys() != self.decisions.keys():
            yield f"it decides {list(policy.parts)}, not {list(self.decisions)}"
        for part in policy.parts.values():
            if isinstance(part, Point) or (
                isinstance(part, Script) and part.name not in self.scripts
            ):
                yield f"the game has no {part}"
            if missing := self.interface.lacks(part):
                yield f"the game has no {missing}"

    def task(self, architecture: Architecture) -> Task:
        networks = {
            name: self._network(decision, architecture) for name, decision in self.decisions.items()
        }
        return NetworkTask(self, networks, architecture.start)

    def _network(self, decision: Decision, architecture: Architecture) -> Network:
        inputs, scales = [], self.scales
        for name in architecture.inputs or decision.observations:
            scale = look_up("observation", name, scales)
            inputs.append(Input(name=name, **(scale._asdict() if architecture.scaled else {})))
        actions = architecture.actions or decision.actions
        shape = architecture.model_dump(include={"hidden", "activation", "bias", "threshold"})
        network = Network.checked({"inputs": inputs, "actions": actions, **shape})
        if missing := self.interface.lacks(network):
            raise InputError(f"{self.id.name} has no {missing}. See: evo tasks {self.id.name}")
        return network


class NetworkTask(Task):
    """The weights of one network for each of an arena's decisions."""

    def __init__(self, arena: Arena, networks: Mapping[str, Network], start: str) -> None:
        size = sum(network.size for network in networks.values())
        if size > MAX_PARAMETERS:
            raise InputError(
                f"The network has {size:,} weights, and the limit is {MAX_PARAMETERS:,}. "
                "Narrow --hidden."
            )
        self.arena, self.networks, self.start = arena, networks, start
        self.space = Reals(size, self._sample)

    def _sample(self, rng: np.random.Generator) -> Floats:
        if self.start == "uniform":
            return rng.random(self.space.size)
        return np.concatenate([growth.random_parameters(n, rng) for n in self.networks.values()])

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        return self.arena.play(self.networks, candidates, seeds, context, workers)

    def prepare(self, context: Context) -> None:
        self.arena.prepare(self.networks, context)

    def policy(self, candidate: Floats) -> Policy:
        return self.arena.policy(self.networks, candidate.astype(np.float32).tolist())

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        self.arena.admit(policy)
        grown = {}
        for decision, part, parameters in policy.pieces():
            if not isinstance(part, Network):
                raise InputError(f"A network cannot start from a {part}. Give --init a network.")
            network = self.networks[decision]
            grown[decision] = growth.grow(part, parameters, network, rng)
        return np.concatenate([grown[decision] for decision in self.networks])
