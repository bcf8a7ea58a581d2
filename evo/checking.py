"""Test a task against the rule that a score depends on candidate and seed alone."""

import traceback
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.arrays import Floats
from evo.engine.rollout import CompiledArena
from evo.game import Game, Tables
from evo.listing import Listing
from evo.policy_tasks import Architecture
from evo.spreading import play_spread
from evo.training.seeds import Purpose, episode_seeds
from evo.workers import Workers

CANDIDATES, SEEDS, INTERPRETED_STEPS = 5, 4, 500
INTERPRETED_SECONDS = 1.0  # an episode; a step of a large game takes Python long


class Check(NamedTuple):
    name: str
    fault: str | None = None


def check_task(listing: Listing) -> list[Check]:
    """The checks up to the first that fails, since each relies on those before it."""
    checks = []
    for name, test in _Examination(listing).tests():
        try:
            fault = test()
        except Exception as error:
            fault = "It raised an error.\n" + "".join(traceback.format_exception(error, limit=-2))
        checks.append(Check(name, fault))
        if fault:
            break
    return checks


class _Examination:
    def __init__(self, listing: Listing) -> None:
        self.listing, self.arena, self.context = listing, listing.arena, listing.context
        self.seeds = episode_seeds(Purpose.TRAINING, 0, SEEDS)

    def tests(self) -> Iterator[tuple[str, Callable[[], str | None]]]:
        if isinstance(arena := self.arena, CompiledArena):
            yield (
                "indices and observations",
                lambda: _run_as_python(arena.game, as_python(arena.tables)),
            )
        yield "shapes", self._shapes
        yield "finite scores", self._finite
        yield "determinism", self._determinism
        yield "batch independence", self._independence
        yield "worker processes", self._other_process

    def _scores(self, candidates: Floats, seeds: slice = slice(None)) -> Floats:
        return self.task.evaluate(candidates, self.seeds[seeds], self.context, Workers(1)).values

    def _shapes(self) -> str | None:
        architecture = Architecture(family=next(iter(self.listing.families)))
        self.task, rng = self.listing.task(architecture), np.random.default_rng(0)
        self.candidates = np.array([self.task.space.sample(rng) for _ in range(CANDIDATES)])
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


class _Fields:
    """A record's fields as attributes. On NumPy's own, a field named `round` is a method."""

    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return as_python(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = np.asarray(value).astype(self._record.dtype[name].base)

    def __setitem__(self, everything: object, source: "_Fields") -> None:
        for name in self._record.dtype.names:
            self._record[name] = source._record[name]


class _Entries(np.ndarray[Any, Any]):
    """An array whose entries come in the form that compiled code sees."""

    def __getitem__(self, index: Any) -> Any:
        return as_python(super().__getitem__(index))


def as_python(value: Any) -> Any:
    """A state or tables in the form that compiled code sees."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(as_python, value))
    if isinstance(value, np.void):
        return _Fields(value)
    if isinstance(value, np.ndarray) and (value.dtype.names or _is_narrow(value)):
        return value.view(_Entries)
    return int(value) if isinstance(value, np.integer) and _is_narrow(value) else value


def _is_narrow(value: NDArray[Any] | np.integer[Any]) -> bool:
    """Compiled code widens small whole numbers before it computes, where NumPy would overflow."""
    return value.dtype.kind in "iu" and value.itemsize < 4


def _run_as_python(game: Game, tables: Tables) -> str | None:
    """Compiled code checks no index. Python does, and names the line."""
    rng = np.random.default_rng(0)
    for seed in range(SEEDS):
        state = as_python(np.zeros(1, game.state_dtype)[0])
        state.seed, deadline = seed, monotonic() + INTERPRETED_SECONDS
        with np.errstate(all="ignore"):
            game.reset(state, tables)
            for _ in range(min(game.max_steps, INTERPRETED_STEPS)):
                seen = np.full(len(game.observations), np.nan, np.float32)
                game.observe(state, tables, seen)
                named = dict(zip(game.observations, seen, strict=True))
                seat, decision = game.turn(state, tables)
                if not 0 <= seat < game.seats:
                    return f"turn gave the seat {seat}, and the game has {game.seats}."
                for name in list(game.decisions.values())[decision].observations:
                    if not np.isfinite(named[name]):
                        return f"observe left {name!r} unwritten, or wrote NaN or infinity."
                legal = np.ones(len(game.actions), np.bool_)
                game.forbid(state, tables, legal)
                if not legal.any():
                    return "forbid left no legal action."
                over: object = game.step(state, tables, rng.choice(np.flatnonzero(legal)))
                if not isinstance(over, bool | np.bool_):
                    return f"step must return whether the game is over, and returned {over!r}."
                if over or monotonic() > deadline:
                    break
    return None
