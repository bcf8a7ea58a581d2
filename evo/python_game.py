"""Games that are stepped in Python: plain classes and Gymnasium's environments."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from evo.arrays import Floats, Ints
from evo.engine.actor import Actor
from evo.errors import InputError
from evo.game import Decision, Scale
from evo.interpreted import InterpretedArena, note_seed
from evo.policies.interface import Interface
from evo.policies.parts import Part
from evo.policies.policy import TaskId
from evo.randomness import borrowed_globals, seed_globals
from evo.task import Context, Scores

DEFAULT_MAX_STEPS = 10_000
CALIBRATION_EPISODES, CALIBRATION_STEPS = 50, 5000
CALIBRATION_SEED = 2**32 - CALIBRATION_EPISODES  # among the training seeds


class Environment(Protocol):
    """The part of Gymnasium's interface that is used."""

    def reset(self, *, seed: int) -> tuple[Any, Any]: ...
    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Any]: ...


class PlainGame(Protocol):
    """A game in plain Python. It may also have `max_steps`."""

    observations: Sequence[str]
    actions: Sequence[str]

    def reset(self, seed: int) -> Sequence[float]: ...
    def step(self, action: int) -> tuple[Sequence[float], float, bool]: ...


class PlainEnvironment:
    def __init__(self, make: Callable[[], PlainGame]) -> None:
        self.game = make()

    def reset(self, *, seed: int) -> tuple[Any, None]:
        return self.game.reset(seed), None

    def step(self, action: int) -> tuple[Any, float, bool, bool, None]:
        observation, reward, over = self.game.step(action)
        return observation, reward, over, False, None


def plain_interface(game: PlainGame) -> Interface:
    names = {}
    for attribute in ("observations", "actions"):
        listed = getattr(game, attribute, None)
        if not isinstance(listed, list | tuple) or not listed or len(set(listed)) < len(listed):
            raise InputError(f"The game needs `{attribute}`: a tuple of distinct names.")
        names[attribute] = tuple(listed)
    return Interface.checked(names, "game attribute")


class PythonArena(InterpretedArena):
    def __init__(
        self,
        make: Callable[[], Environment],
        interface: Interface,
        identity: TaskId,
        max_steps: int,
        slots: int = 1,
    ) -> None:
        """Several `slots` share the cost of calling the policy. They suit only environments that
        leave the global generators alone; with one, those are seeded for each episode."""
        self.make, self.interface, self.id = make, interface, identity
        self.max_steps, self.slots = max_steps, slots
        self.decisions = {"act": Decision(interface.observations, interface.actions)}
        self._environments: list[Environment] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_environments": []}

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:
        Actor(self.interface, parts, np.zeros((0, 0)), slots=0)

    def run(self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints) -> Scores:
        values = np.empty((len(candidates), len(seeds)))
        actor = Actor(self.interface, parts, candidates, min(self.slots, values.size))
        queue, steps = iter(np.ndindex(values.shape)), [0]
        slots = [self._slot(n, actor, queue, seeds, values, steps) for n in range(len(actor.seen))]
        playing = [(number, slot) for number, slot in enumerate(slots) if next(slot)]
        while playing:
            actions = actor.actions()
            playing = [(number, slot) for number, slot in playing if slot.send(actions[number])]
        return Scores(values, steps[0], {})

    def _slot(
        self,
        number: int,
        actor: Actor,
        queue: Iterator[tuple[int, ...]],
        seeds: Ints,
        values: Floats,
        steps: list[int],
    ) -> Generator[bool, Any, None]:
        """Play episodes from the queue. Yields True to ask for an action, and False at the end."""
        environment = self._environment(number)
        encode, seen, step = self.interface.encode, actor.seen[number], environment.step
        for candidate, column in queue:
            actor.players[number], seed = candidate, int(seeds[column])
            try:
                observation, score, age = self._reset(environment, seed), 0.0, 0
                while age < self.max_steps:
                    encode(observation, seen)
                    observation, reward, terminated, truncated, _ = step((yield True))
                    score, age = score + float(reward), age + 1
                    if terminated or truncated:
                        break
            except Exception as error:
                note_seed(error, self.id.name, seed)
                raise
            values[candidate, column] = score
            steps[0] += age
        actor.players[number] = -1
        yield False

    def _environment(self, number: int) -> Environment:
        while len(self._environments) <= number:
            self._environments.append(self.make())
        return self._environments[number]

    def _reset(self, environment: Environment, seed: int) -> Any:
        if self.slots == 1:
            seed_globals(seed)
        return environment.reset(seed=seed)[0]

    @cached_property
    def scales(self) -> Mapping[str, Scale]:
        """The mean and deviation of each observation in random play. Flags stay as they are."""
        with borrowed_globals():
            seen = np.array(list(self._random_play()), dtype=np.float64)
        scales = {}
        for name, values in zip(self.interface.observations, seen.T, strict=True):
            values = values[np.isfinite(values)]
            if np.isin(values, (0, 1)).all():
                scales[name] = Scale()
            else:
                spread = values.std() if np.ptp(values) else abs(values[0])
                scales[name] = Scale(float(values.mean()), float(spread))
        return scales

    def _random_play(self) -> Iterator[Any]:
        environment, rng, steps = self._environment(0), np.random.default_rng(0), 0
        outputs = len(self.interface.actions)
        for seed in range(CALIBRATION_SEED, CALIBRATION_SEED + CALIBRATION_EPISODES):
            try:
                observation = self._reset(environment, seed)
                for _ in range(min(self.max_steps, CALIBRATION_STEPS - steps)):
                    seen = np.empty(len(self.interface.observations), np.float32)
                    self.interface.encode(observation, seen)
                    yield seen
                    noise = rng.standard_normal((1, outputs), dtype=np.float32)
                    action = self.interface.decode(noise.argmax(axis=1), noise)[0]
                    observation, _, terminated, truncated, _ = environment.step(action)
                    steps += 1
                    if terminated or truncated:
                        break
            except Exception as error:
                note_seed(error, self.id.name, seed)
                raise
