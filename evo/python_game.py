"""Games that are stepped in Python: plain classes and Gymnasium's environments."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

import numpy as np

from evo.arena import Diary
from evo.arrays import Floats, Ints, Singles
from evo.engine.actor import Actor
from evo.errors import InputError
from evo.game import Decision, Scale
from evo.interpreted import InterpretedArena, note_seed
from evo.policies.interface import Interface
from evo.policies.parts import Part
from evo.policies.policy import Policy, TaskId
from evo.randomness import borrowed_globals, seed_globals
from evo.task import Context, Scores

DEFAULT_MAX_STEPS = 10_000
DIARY_ROWS = 100_000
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
        playing = [(number, slot.send) for number, slot in enumerate(slots) if next(slot)]
        while playing:
            actions = actor.actions()
            playing = [own for own in playing if own[1](actions[own[0]])]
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
        environment, seen = self._environment(number), actor.seen[number]
        for candidate, column in queue:
            actor.players[number] = candidate
            score, age = yield from self._episode(environment, int(seeds[column]), seen)
            values[candidate, column] = score
            steps[0] += age
        actor.players[number] = -1
        yield False

    def _episode(
        self, environment: Environment, seed: int, seen: Singles
    ) -> Generator[bool, Any, tuple[float, int]]:
        """Writes each observation to `seen` and waits for an action. Returns score and length."""
        encode, step, score, age = self.interface.encode, environment.step, 0.0, 0
        try:
            if self.slots == 1:
                seed_globals(seed)
            observation = environment.reset(seed=seed)[0]
            encode(observation, seen)
            # A plain copy, since `encode` would add a tenth to a step of CartPole.
            is_flat = not self.interface.pieces and isinstance(observation, np.ndarray)
            for age in range(1, self.max_steps + 1):  # noqa: B007
                observation, reward, terminated, truncated, _ = step((yield True))
                score += float(reward)
                if terminated or truncated:
                    break
                if is_flat:
                    seen[...] = observation
                else:
                    encode(observation, seen)
        except Exception as error:
            note_seed(error, self.id.name, seed)
            raise
        return score, age

    def _environment(self, number: int) -> Environment:
        while len(self._environments) <= number:
            self._environments.append(self.make())
        return self._environments[number]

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

    def record(self, policy: Policy, seeds: Ints, context: Context) -> Diary:
        self.admit(policy)
        actor = Actor(self.interface, policy.parts, policy.vector[None], slots=1)
        actor.players[0] = 0
        with borrowed_globals():
            rows = [
                (actor.seen[0].copy(), actor.chosen[0], actor.outputs[0].copy())
                for _ in islice(
                    self._watch(seeds.tolist(), actor.seen[0], actor.actions), DIARY_ROWS
                )
            ]
        seen, actions, outputs = map(np.array, zip(*rows, strict=True))
        return Diary(np.zeros(len(rows), np.int64), seen, actions, outputs)

    def _random_play(self) -> Iterator[Singles]:
        rng, seen = np.random.default_rng(0), np.empty(len(self.interface.observations), np.float32)

        def at_random() -> Sequence[Any]:
            noise = rng.standard_normal((1, len(self.interface.actions)), dtype=np.float32)
            return self.interface.decode(noise.argmax(axis=1), noise)

        seeds = range(CALIBRATION_SEED, CALIBRATION_SEED + CALIBRATION_EPISODES)
        return (seen.copy() for _ in islice(self._watch(seeds, seen, at_random), CALIBRATION_STEPS))

    def _watch(
        self, seeds: Iterable[int], seen: Singles, decide: Callable[[], Sequence[Any]]
    ) -> Iterator[None]:
        """Pauses after each decision."""
        for seed in seeds:
            episode = self._episode(self._environment(0), seed, seen)
            with suppress(StopIteration):
                next(episode)
                while True:
                    action = decide()[0]
                    yield
                    episode.send(action)
