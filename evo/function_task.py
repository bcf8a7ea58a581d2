"""A plain function as a task."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo.arrays import Floats, Ints
from evo.errors import InputError
from evo.game import Decision
from evo.interpreted import InterpretedArena, note_seed
from evo.policies.interface import Interface
from evo.policies.parts import LARGEST_PARAMETER, Part, Point
from evo.policies.policy import Policy, TaskId
from evo.policy_tasks import MAX_PARAMETERS, Architecture
from evo.randomness import borrowed_globals, global_draws, seed_globals
from evo.spaces import Discrete, Reals, Space
from evo.task import Context, Scores, Task
from evo.workers import Workers

DOMAIN = ("size", "bounds", "choices", "start")


@dataclass(frozen=True, eq=False)
class Function:
    """A fitness `f(x)` or `f(x, seed)` to maximize, and the x that it takes."""

    fitness: Callable[..., Any]
    _: KW_ONLY
    size: int | None = None
    bounds: ArrayLike | None = None
    """One (low, high) for all entries, or one for each."""
    choices: Sequence[int] | None = None
    """Makes x whole numbers: entry i is below `choices[i]`."""
    start: ArrayLike | None = None

    def __post_init__(self) -> None:
        lengths = {self.size, len(self.choices) if self.choices is not None else None}
        lengths.add(np.size(self.start) if self.start is not None else None)
        if self.bounds is not None:
            box = np.array(self.bounds, dtype=float, ndmin=1)
            if box.shape[-1] != 2 or box.ndim > 2 or not (np.diff(box) > 0).all():
                raise InputError(
                    "Give bounds as (low, high) with low below high, or a list of such."
                )
            if np.abs(box).max() > LARGEST_PARAMETER or self.choices is not None:
                raise InputError("Bounds must be finite, and cannot go with choices.")
            lengths.add(len(box) if box.ndim == 2 else None)
        sizes = {length for length in lengths if length is not None}
        if len(sizes) != 1 or not 1 <= min(sizes) <= MAX_PARAMETERS:
            raise InputError(
                f"A function needs one size from 1 to {MAX_PARAMETERS:,}, given by size, a list of "
                f"bounds, choices or start (got {sorted(sizes)}). Try: --set size=10"
            )
        if self.choices is not None and min(self.choices) < 1:
            raise InputError("Each entry of choices must be at least 1.")
        object.__setattr__(self, "size", sizes.pop())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.fitness(*arguments, **keywords)


def function(**space: Any) -> Callable[[Callable[..., Any]], Function]:
    """Decorate a fitness with the keywords of `Function`."""
    return partial(Function, **space)


def takes_seed(fitness: Callable[..., Any]) -> bool:
    try:
        return "seed" in inspect.signature(fitness).parameters
    except ValueError:  # Built-in functions have no signature.
        return False


class FunctionArena(InterpretedArena):
    def __init__(self, function: Function, identity: TaskId) -> None:
        self.function, self.id = function, identity
        self.interface, self.decisions = Interface(), {"x": Decision((), ())}
        self.parts = {"x": Point(size=function.size or 0)}
        self.takes_seed = takes_seed(function.fitness)
        self.kind = np.float64 if function.choices is None else np.int64
        self.noisy = self.takes_seed or self._varies()

    def run(self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints) -> Scores:
        values = [[self._score(x, seed) for seed in seeds.tolist()] for x in candidates]
        return Scores(np.array(values), len(candidates) * len(seeds), {})

    def _score(self, x: Floats, seed: int) -> float:
        try:
            if self.takes_seed:
                return float(self.function(x.astype(self.kind), seed=seed))
            if self.noisy:
                seed_globals(seed)
            return float(self.function(x.astype(self.kind)))
        except Exception as error:
            note_seed(error, self.id.name, seed)
            raise

    def _varies(self) -> bool:
        """Whether a function without a seed draws random numbers all the same."""
        task, self.noisy = FunctionTask(self), True
        x = task.decoded(task.space.sample(np.random.default_rng(0)))
        with borrowed_globals():
            seed_globals(0)
            untouched = global_draws()
            try:
                first, after = self._score(x, 0), global_draws()
                second = self._score(x, 1)
            except Exception:  # The run will meet it again, with a folder to resume from.
                return False
        return after != untouched or not np.array_equal(first, second, equal_nan=True)

    def _misfits(self, policy: Policy) -> Iterator[str]:
        if policy.parts != self.parts:
            yield f"it is no point of size {self.function.size}"
        elif not FunctionTask(self).contains(policy.vector):
            yield "it lies outside the bounds or choices"


class FunctionTask(Task):
    """Optimizers move freely, and a box of bounds is [-1, 1] to them, with mirrors for walls."""

    def __init__(self, arena: FunctionArena, architecture: Architecture | None = None) -> None:
        self.arena, self.function = arena, arena.function
        size, choices = arena.parts["x"].size, self.function.choices
        self.space: Space = Reals(size, self._sample) if choices is None else Discrete(choices)

    @cached_property
    def _box(self) -> Floats:
        """The lows and the highs."""
        return np.array(self.function.bounds, dtype=float, ndmin=2).T

    def _sample(self, rng: np.random.Generator) -> Floats:
        if self.function.bounds is None:
            return rng.standard_normal(self.space.size)
        return rng.uniform(-1, 1, self.space.size)

    def contains(self, x: Floats) -> bool:
        if isinstance(self.space, Discrete):
            return bool(((x >= 0) & (x < self.space.counts) & (x % 1 == 0)).all())
        return self.function.bounds is None or np.array_equal(x, np.clip(x, *self._box))

    def decoded(self, candidates: Floats) -> Floats:
        if self.function.bounds is None:
            return np.clip(candidates, -LARGEST_PARAMETER, LARGEST_PARAMETER)
        low, high = self._box
        folded = np.where(np.abs(candidates) <= 1, candidates, 1 - np.abs((candidates + 1) % 4 - 2))
        return np.asarray(np.clip((low + high) / 2 + (high - low) / 2 * folded, low, high))

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        return self.arena.play(self.arena.parts, self.decoded(candidates), seeds, context, workers)

    def policy(self, candidate: Floats) -> Policy:
        return self.arena.policy(self.arena.parts, self.decoded(candidate).tolist())

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        self.arena.admit(policy)
        if self.function.bounds is None:
            return policy.vector
        low, high = self._box
        return np.asarray((2 * policy.vector - low - high) / (high - low))
