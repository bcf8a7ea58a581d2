"""Games that are stepped in Python: plain classes and Gymnasium's environments."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from typing import Any, Protocol

import numpy as np

from evo.arenas.interpreted import InterpretedArena
from evo.arenas.python_episodes import Environment, Episodes, NotFiniteError, Outcome
from evo.arenas.scores import CUT, Context, Scores
from evo.errors import InputError
from evo.game import Button, Decision, Range, Scale
from evo.parallel.workers import Workers
from evo.policies.compiled.actor import Actor
from evo.policies.interface import Interface
from evo.policies.parts import Part
from evo.policies.policy import Policy, TaskId
from evo.recording.trajectories import DecisionLog
from evo.support.arrays import Flags, Floats, Floats32, Ints
from evo.support.randomness import borrowed_globals, seed_globals
from evo.support.user_code import exit_as_failure, shown

DEFAULT_MAX_STEPS = 10_000
LOG_ROWS = 100_000
CALIBRATION_EPISODES, CALIBRATION_STEPS = 50, 5000
CALIBRATION_SEED = 2**32 - CALIBRATION_EPISODES  # among the training seeds
CALIBRATION_VALUES = 20_000_000  # An image has 100,000 observations.
AUDITED_SEEDS = 10
"""A batch with that many seeds is a validation or a test, and is always audited."""
SEEDS_TO_VARY = 8

_CUT = (
    f"Episodes were cut at {DEFAULT_MAX_STEPS:,} steps, since the game sets no limit. "
    "Choose one with --set max_episode_steps=N."
)
_REBUILT = (
    "The game carries state from one episode into the next, so each episode got a newly made "
    "one. The scores do not hold for a game that has been played before."
)
_UNREPEATABLE = (
    "The seed does not fix this game's episodes, so these scores cannot be repeated, and any state "
    "that episodes share is in them. Try: evo check"
)


class PlainGame(Protocol):
    """A game in plain Python. It may also have `max_steps` and `action_masks()`."""

    observations: Sequence[str]
    actions: Sequence[str] | Mapping[str, Range | Button]

    def reset(self, seed: int) -> Sequence[float]: ...
    def step(self, action: Any) -> tuple[Sequence[float], float, bool]: ...


class PlainEnvironment:
    def __init__(self, make: Callable[[], PlainGame]) -> None:
        self.game = make()

    @property
    def action_masks(self) -> Any:
        return getattr(self.game, "action_masks", None)

    def reset(self, *, seed: int) -> tuple[Any, None]:
        return self.game.reset(seed), None

    def step(self, action: Any) -> tuple[Any, float, bool, bool, None]:
        result = self.game.step(action)
        try:
            observation, reward, over = result
        except TypeError, ValueError:
            raise InputError(
                f"step must return (observations, reward, over), not {shown(result)}."
            ) from None
        return observation, reward, over, False, None


def plain_interface(game: PlainGame) -> Interface:
    names = {}
    for attribute in ("observations", "actions"):
        listed: Any = getattr(game, attribute, None)
        is_listed = isinstance(listed, list | tuple) or (
            attribute == "actions" and isinstance(listed, Mapping)
        )
        if not (listed and is_listed) or len(set(listed)) < len(listed):
            raise InputError(f"The game needs `{attribute}`: a tuple of distinct names.")
        names[attribute] = listed
    return Interface.declared(**names)


class PythonArena(InterpretedArena):
    def __init__(
        self,
        make: Callable[[], Environment],
        interface: Interface,
        identity: TaskId,
        max_steps: int | None,
        slots: int = 1,
    ) -> None:
        """Several `slots` share the cost of calling the policy. They suit only environments that
        reset in full and leave the global generators alone. With one, neither is assumed."""
        self.make, self.interface, self.id = make, interface, identity
        self.slots, self.has_limit = slots, max_steps is not None
        self.episodes = Episodes(
            identity.name, interface, max_steps or DEFAULT_MAX_STEPS, slots == 1
        )
        self.decisions = {"act": Decision(interface.observations, interface.actions)}
        self._environments: list[Environment] = []
        self._batches, self._is_audited = 0, False
        self._caveats: frozenset[str] = frozenset()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_environments": [], "_batches": 0}

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:
        Actor(self.interface, parts, np.zeros((0, 0)), slots=0)
        self._is_audited = self.slots == 1  # `evo check` prepares nothing, and sees the bare game.

    def score(self, policy: Policy, seeds: Ints, context: Context, workers: Workers) -> Scores:
        self.admit(policy)
        self.prepare(policy.parts, context)
        return super().score(policy, seeds, context, workers)

    def figures(self, metrics: Mapping[str, Floats]) -> dict[str, float]:
        return {name: share for name, share in super().figures(metrics).items() if share}

    def run(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Scores:
        outcomes = self._outcomes(parts, candidates, seeds, anew=_REBUILT in self._caveats)
        self._batches += 1
        is_due = self._batches.bit_count() == 1 or len(seeds) >= AUDITED_SEEDS
        if self._is_audited and is_due and not self._caveats:
            self._caveats = self._audit(parts, candidates[-1:], int(seeds[-1]), outcomes[-1])
            if _REBUILT in self._caveats:
                outcomes = self._outcomes(parts, candidates, seeds, anew=True)
        table = np.array([(own.score, own.steps, own.is_cut) for own in outcomes], np.float64)
        values, steps, cut = table.T.reshape(3, len(candidates), len(seeds))
        cut *= not self.has_limit
        caveats = self._caveats | {_CUT} if cut.any() else self._caveats
        return Scores(values, int(steps.sum()), {CUT: cut}, caveats=caveats)

    def _audit(
        self, parts: Mapping[str, Part], candidate: Floats, seed: int, outcome: Outcome
    ) -> frozenset[str]:
        """Play an episode again in a new environment, to find what earlier ones left behind."""

        def anew(seed: int) -> Outcome:
            return self._outcomes(parts, candidate, np.array([seed]), anew=True)[0]

        fresh = anew(seed)
        if fresh.matches(outcome):
            return frozenset()
        if not fresh.matches(anew(seed)):
            return frozenset({_UNREPEATABLE})
        if all(fresh.matches(anew(seed ^ other)) for other in range(1, SEEDS_TO_VARY + 1)):
            raise InputError(
                f"The episodes of {self.id.name} depend on those before them, and not on the seed. "
                "Let reset clear all state and draw all randomness from its seed."
            )
        return frozenset({_REBUILT})

    def _outcomes(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, *, anew: bool
    ) -> list[Outcome]:
        """By candidate and then by seed. With `anew`, each episode has its own environment."""
        count = len(candidates) * len(seeds)
        actor = Actor(self.interface, parts, candidates, min(self.slots, count))
        queue = enumerate(product(range(len(candidates)), seeds.tolist()))
        outcomes: dict[int, Outcome] = {}

        def slot(number: int) -> Generator[bool, Any]:
            """Plays from the queue. Yields True to ask for an action, and False at the end."""
            seen, legal = actor.seen[number], actor.legal[number]
            for index, (candidate, seed) in queue:
                actor.players[number], actor.memories[number] = candidate, 0
                environment = self._new_environment() if anew else self._environment(number)
                outcomes[index] = yield from self.episodes.play(environment, seed, seen, legal)
                if anew:
                    getattr(environment, "close", lambda: None)()
            actor.players[number] = -1
            yield False

        slots = [slot(number) for number in range(len(actor.seen))]
        playing = [(number, own.send) for number, own in enumerate(slots) if next(own)]
        while playing:
            actions = actor.actions()
            if actor.faulty >= 0:
                slots[actor.faulty].throw(NotFiniteError())
            playing = [own for own in playing if own[1](actions[own[0]])]
        return [outcomes[index] for index in range(count)]

    def _environment(self, number: int) -> Environment:
        while len(self._environments) <= number:
            self._environments.append(self._new_environment())
        return self._environments[number]

    def _new_environment(self) -> Environment:
        if self.slots == 1:  # A constructor that draws a level then gives every worker the same.
            seed_globals(0)
        with exit_as_failure(self.id.name):
            return self.make()

    @cached_property
    def scales(self) -> Mapping[str, Scale]:
        """Those of random play."""
        with borrowed_globals():
            return self.scales_of(np.array(list(self._random_play())))

    def record(self, policy: Policy, seeds: Ints, context: Context) -> DecisionLog:
        self.admit(policy)
        actor = Actor(self.interface, policy.parts, policy.vector[None], slots=1)
        actor.players[0] = 0
        decisions = self._watch(
            seeds.tolist(), actor.seen[0], actor.legal[0], actor.actions, actor.memories
        )
        with borrowed_globals():
            rows = [
                (actor.seen[0].copy(), actor.chosen[0], actor.outputs[0].copy())
                for _ in islice(decisions, LOG_ROWS)
            ]
        seen, actions, outputs = map(np.array, zip(*rows, strict=True))
        return DecisionLog(np.zeros(len(rows), np.int64), seen, actions, outputs)

    def _random_play(self) -> Iterator[Floats32]:
        rng, seen = np.random.default_rng(0), np.empty(len(self.interface.observations), np.float32)
        legal = np.ones((1, len(self.interface.actions)), np.bool_)

        def at_random() -> Sequence[Any]:
            noise = rng.standard_normal(legal.shape, dtype=np.float32)
            chosen = np.where(legal, noise, -np.inf).argmax(axis=1)
            return self.interface.decode(chosen, noise, legal)

        seeds = range(CALIBRATION_SEED, CALIBRATION_SEED + CALIBRATION_EPISODES)
        steps = min(CALIBRATION_STEPS, CALIBRATION_VALUES // len(seen))
        decisions = self._watch(seeds, seen, legal[0], at_random, np.zeros(0, np.float32))
        return (seen.copy() for _ in islice(decisions, steps))

    def _watch(
        self,
        seeds: Iterable[int],
        seen: Floats32,
        legal: Flags,
        decide: Callable[[], Sequence[Any]],
        memories: Floats32,
    ) -> Iterator[None]:
        """Pauses after each decision."""
        for seed in seeds:
            memories[:] = 0
            episode = self.episodes.play(self._environment(0), seed, seen, legal)
            with suppress(StopIteration):
                next(episode)
                while True:
                    if not np.isfinite(seen).all():
                        episode.throw(NotFiniteError())
                    action = decide()[0]
                    yield
                    episode.send(action)
