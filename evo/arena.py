"""Arenas, where policies play, and the task of training networks in one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from evo.arrays import Floats, Ints
from evo.errors import InputError, look_up, unknown
from evo.game import Decision, Scale
from evo.policies import growth
from evo.policies.parts import Activation, Input, Network, Part, Script
from evo.policies.policy import Policy, TaskId
from evo.records import Record
from evo.spaces import Reals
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
    observations: Mapping[str, Scale]
    actions: tuple[str, ...]
    decisions: Mapping[str, Decision]
    scripts: tuple[str, ...] = ()

    @abstractmethod
    def play(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        """Play `parts` with each row of `candidates` as their parameters, on each seed."""

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:  # noqa: B027
        """Compile whatever playing `parts` needs."""

    def task(self, architecture: Architecture) -> Task:
        networks = {
            name: self._network(decision, architecture) for name, decision in self.decisions.items()
        }
        return NetworkTask(self, networks, architecture.start)

    def _network(self, decision: Decision, architecture: Architecture) -> Network:
        inputs = []
        for name in architecture.inputs or decision.observations:
            scale = look_up("observation", name, self.observations)
            inputs.append(Input(name=name, **(scale._asdict() if architecture.scaled else {})))
        actions = architecture.actions or decision.actions
        for action in set(actions) - set(self.actions):
            raise unknown("action", action, self.actions)
        shape = architecture.model_dump(include={"hidden", "activation", "bias", "threshold"})
        return Network.checked({"inputs": inputs, "actions": actions, **shape})

    def score(self, policy: Policy, seeds: Ints, context: Context, workers: Workers) -> Scores:
        self.admit(policy)
        return self.play(policy.parts, policy.vector[None], seeds, context, workers)

    def admit(self, policy: Policy) -> None:
        """Refuse a policy that cannot play here."""
        name = self.id.name
        if policy.task.name == name and policy.task.version != self.id.version:
            raise InputError(
                f"The policy is for version {policy.task.version} of {name}, "
                f"and this is version {self.id.version}. Train a new one."
            )
        lacking = [decision for decision in policy.parts if decision not in self.decisions]
        for part in policy.parts.values():
            if isinstance(part, Script):
                lacking += [part.name] * (part.name not in self.scripts)
            else:
                lacking += [entry for entry in part.observations if entry not in self.observations]
                lacking += [action for action in part.actions if action not in self.actions]
        undecided = [decision for decision in self.decisions if decision not in policy.parts]
        if lacking or undecided:
            fault = f"{name} has no {lacking[0]!r}" if lacking else f"it lacks {undecided[0]!r}"
            raise InputError(
                f"A policy for {policy.task.name} does not fit {name}: {fault}. "
                f"Use a policy trained on {name}."
            )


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
        as_played = tuple(candidate.astype(np.float32).tolist())
        return Policy(task=self.arena.id, parts=dict(self.networks), parameters=as_played)

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        self.arena.admit(policy)
        grown = {}
        for decision, part, parameters in policy.pieces():
            if not isinstance(part, Network):
                raise InputError(f"A network cannot start from a {part}. Give --init a network.")
            network = self.networks[decision]
            grown[decision] = growth.grow(part, parameters, network, rng)
        return np.concatenate([grown[decision] for decision in self.networks])
