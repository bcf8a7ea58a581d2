"""Test a task against the rule that a score depends on candidate and seed alone."""

import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from time import monotonic
from typing import NamedTuple

import numpy as np

from evo.arenas.base import play_spread
from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.engine.checks.emulation import as_python
from evo.engine.checks.guards import guarded_rules
from evo.engine.episodes import PAUSE, episode_loop
from evo.errors import InputError
from evo.game import RULES, Game, State, Tables
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.problems.families import Architecture
from evo.problems.task import Task
from evo.support.arrays import Floats
from evo.support.seeds import Purpose, episode_seeds
from evo.training.configuring import configure
from evo.training.runner import epochs_of, training_for
from evo.training.speed import Speed, measure_speed

CANDIDATES, SEEDS, INTERPRETED_STEPS = 5, 4, 500
WHOLE_EPISODES, TRAINING_SECONDS = 32, 1.0
INTERPRETED_SECONDS = 1.0  # an episode; a step of a large game takes Python long


class Check(NamedTuple):
    name: str
    fault: str | None = None
    speed: Speed | None = None
    """Only the last check of a compiled game has it."""


def check_task(definition: TaskDefinition) -> list[Check]:
    """The checks up to the first that fails, since each relies on those before it."""
    checks, examination = [], _Examination(definition)
    for name, test in examination.tests():
        try:
            fault = test()
        except InputError as error:
            fault = str(error)
        except Exception as error:
            fault = "It raised an error.\n" + "".join(traceback.format_exception(error, limit=-2))
        checks.append(Check(name, fault, examination.speed))
        if fault:
            break
    return checks


class _Examination:
    def __init__(self, definition: TaskDefinition) -> None:
        self.definition, self.arena = definition, definition.arena
        self.seeds = episode_seeds(Purpose.TRAINING, 0, SEEDS)
        self.speed: Speed | None = None

    def tests(self) -> Iterator[tuple[str, Callable[[], str | None]]]:
        if isinstance(self.arena, CompiledArena):
            yield "indices and observations", partial(self._rules, self.arena)
        yield "shapes", self._shapes
        yield "finite scores", self._finite
        yield "determinism", self._determinism
        yield "batch independence", self._independence
        yield "worker processes", self._other_process
        yield "a short training", self._training
        if isinstance(self.arena, CompiledArena):
            yield "speed", partial(self._time, self.arena)

    @cached_property
    def task(self) -> Task:
        return self.definition.task(Architecture(family=next(iter(self.definition.families))))

    def _random_candidates(self, count: int) -> Floats:
        rng = np.random.default_rng(0)
        return np.array([self.task.space.sample(rng) for _ in range(count)])

    @cached_property
    def context(self) -> Context:
        if self.arena.seats == 1 or self.definition.context.opponents:
            return self.definition.context
        untrained = map(self.task.policy, self._random_candidates(2))
        return Context(opponents=(*untrained, *self.arena.scripted_players().values()))

    def _rules(self, arena: CompiledArena) -> None:
        if not arena.game.checked:
            _run_as_python(arena.game, as_python(arena.tables))
            return
        seeds = episode_seeds(Purpose.TRAINING, 0, WHOLE_EPISODES)
        self.task.evaluate(self._random_candidates(CANDIDATES), seeds, self.context, Workers(1))

    def _training(self) -> None:
        """A trained player reaches states that an untrained one does not."""
        given: dict[str, object] = {"time": TRAINING_SECONDS, "validation_episodes": SEEDS}
        if self.arena.seats > 1:
            given["opponent"] = list(self.context.opponents)
        if steps := self.definition.defaults.get("steps"):
            given["steps"] = steps // 10
        training = training_for(
            configure(self.definition, None, given), self.definition, Workers.of(None)
        )
        for _ in epochs_of(training):
            pass

    def _time(self, arena: CompiledArena) -> None:
        policies = [self.task.policy(candidate) for candidate in self.candidates]
        self.speed = measure_speed(arena, policies, self.context)

    def _scores(self, candidates: Floats, seeds: slice = slice(None)) -> Floats:
        return self.task.evaluate(candidates, self.seeds[seeds], self.context, Workers(1)).values

    def _shapes(self) -> str | None:
        self.candidates = self._random_candidates(CANDIDATES)
        self.first = self._scores(self.candidates)
        if self.first.shape != (CANDIDATES, SEEDS):
            return f"Scores have the shape {self.first.shape}, not [candidate, seed]."
        return None

    def _finite(self) -> str | None:
        if not np.isfinite(self.first).any():
            return "Every score is NaN or infinite, so no candidate can be ranked."
        return None

    def _determinism(self) -> str | None:
        cause = (
            "when played again. Draw all randomness from the seed, read no clock, and let reset "
            "clear everything that an episode leaves behind."
        )
        return self._difference(self._scores(self.candidates), cause)

    def _independence(self) -> str | None:
        alone = np.empty_like(self.first)
        for row, column in reversed(list(np.ndindex(alone.shape))):
            scores = self._scores(self.candidates[[row]], slice(column, column + 1))
            alone[row, column] = scores.item()
        cause = "when played alone. Episodes share something, such as a global or class variable."
        return self._difference(alone, cause)

    def _other_process(self) -> str | None:
        policies = [self.task.policy(candidate) for candidate in self.candidates]
        vectors = np.array([policy.vector for policy in policies])
        parts, workers = policies[0].parts, Workers(2)
        scores = play_spread(self.arena, parts, vectors, self.seeds, self.context, workers)[0]
        cause = "in another process. It may depend on hash() or on the order of a set of strings."
        return self._difference(scores.values, cause)

    def _difference(self, again: Floats, cause: str) -> str | None:
        same = np.isclose(self.first, again, rtol=0, atol=0, equal_nan=True)
        for row, column in np.argwhere(~same):
            first, second = self.first[row, column], again[row, column]
            return f"On seed {self.seeds[column]} a candidate scored {first}, but {second} {cause}"
        return None


def _run_as_python(game: Game, tables: Tables) -> None:
    """The built-in games are compiled without checks. Python has them, and names the line."""
    rng = np.random.default_rng(0)
    game = replace(game, **guarded_rules(game, {name: getattr(game, name) for name in RULES}))

    def at_random(state: State, tables: Tables, age: int, deadline: float) -> int:
        if age == INTERPRETED_STEPS or monotonic() > deadline:
            return PAUSE
        legal = np.ones(len(game.actions), np.bool_)
        game.turn(state, tables)
        game.observe(state, tables, np.empty(len(game.observations), np.float32))
        game.forbid(state, tables, legal)
        return int(rng.choice(np.flatnonzero(legal)))

    for seed in range(SEEDS):
        state = as_python(np.zeros(1, game.state_dtype)[0])
        state.seed = seed
        with np.errstate(all="ignore"):
            game.reset(state, tables)
            deadline, controls = monotonic() + INTERPRETED_SECONDS, np.zeros(0, np.float32)
            episode_loop(game, at_random)(state, tables, 0, deadline, controls)
