"""A plain function as a task."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo.arenas.domains import Box, Choices, read_bounds, read_choices, read_start
from evo.arenas.interpreted import InterpretedArena
from evo.arenas.named_domain import Named, read_space
from evo.arenas.scores import Context, Scores
from evo.arenas.signatures import check_keywords, takes_seed
from evo.errors import InputError
from evo.game import Decision
from evo.policies.interface import Interface
from evo.policies.parts import MAX_PARAMETERS, Part, Point
from evo.policies.policy import Policy, TaskId
from evo.support.arrays import Floats, Ints
from evo.support.randomness import DrawWatch
from evo.support.user_code import as_number, blame, shown

DOMAIN = ("size", "bounds", "choices", "start", "space")
type Domain = Box | Choices | Named

CALLED, DREW = "called", "drew"
"""Metrics: whether a call began before the deadline, and whether it used a global generator."""


@dataclass(frozen=True, eq=False)
class Function:
    """A fitness `f(x)` or `f(x, seed)` to maximize, and the x or the keywords that it takes."""

    fitness: Callable[..., Any]
    _: KW_ONLY
    size: int | None = None
    bounds: ArrayLike | Sequence[Any] | None = None
    """One (low, high) for all entries, or one for each. None or infinity is an open end."""
    choices: Sequence[int] | None = None
    """Makes x whole numbers: entry i is below `choices[i]`."""
    start: ArrayLike | Mapping[str, Any] | None = None
    space: Mapping[str, Any] | str | PathLike[str] | None = None
    """Named parameters in place of x, written as for `evo search`, or a TOML file of them."""

    def __post_init__(self) -> None:
        if self.space is None:
            self._settle_size()
            return
        if any(given is not None for given in (self.size, self.bounds, self.choices)):
            raise InputError("A space names all parameters. Drop size, bounds and choices.")
        entries = read_space(self.space)
        object.__setattr__(self, "space", entries)
        check_keywords(self.fitness, Named(entries).dimensions)

    def _settle_size(self) -> None:
        if self.bounds is not None and self.choices is not None:
            raise InputError(
                "Give bounds or choices, not both. To mix real and whole entries, name them in a "
                "space, or give bounds for all and round the whole ones in your function."
            )
        if not isinstance(self.size, Integral | None):
            raise InputError(f"The size must be a whole number (got {shown(self.size)}).")
        sizes = set() if self.size is None else {int(self.size)}
        if (box := read_bounds(self.bounds)).ndim == 2:
            sizes.add(len(box))
        if self.choices is not None:
            sizes.add(len(read_choices(self.choices)))
        if self.start is not None:
            sizes.add(len(read_start(self.start)))
        if len(sizes) != 1 or not 1 <= min(sizes) <= MAX_PARAMETERS:
            raise InputError(
                f"A function needs one size from 1 to {MAX_PARAMETERS:,}, given by size, a list of "
                f"bounds, choices or start (got {sorted(sizes)}). For named parameters, give "
                "--set space=FILE. Otherwise try: --set size=10"
            )
        object.__setattr__(self, "size", sizes.pop())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.fitness(*arguments, **keywords)

    @property
    def domain(self) -> Domain:
        if self.space is not None:
            return Named(read_space(self.space))
        if self.choices is not None:
            return Choices(read_choices(self.choices))
        return Box(read_bounds(self.bounds), self.size or 0)


def function(**space: Any) -> Callable[[Callable[..., Any]], Function]:
    """Decorate a fitness with the keywords of `Function`."""
    return partial(Function, **space)


class FunctionArena(InterpretedArena):
    def __init__(self, function: Function, identity: TaskId) -> None:
        self.function, self.domain, self.id = function, function.domain, identity
        self.interface, self.decisions = Interface(), {"x": Decision((), ())}
        domain = self.domain
        point = domain.point if isinstance(domain, Named) else Point(size=function.size or 0)
        self.parts = {"x": point}
        self.takes_seed = takes_seed(function.fitness)
        self._draws = False
        """Seeding takes longer than many functions do, so only one that draws gets it each call."""

    def run(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Scores:
        values = np.full((len(candidates), len(seeds)), np.nan)
        called, drew = np.zeros((2, *values.shape))
        for column, seed in enumerate(seeds.tolist()):
            watch = DrawWatch(seed)
            for row, x in enumerate(candidates):
                if self._draws:
                    watch.reseed()
                if context.deadline is not None and time.time() >= context.deadline:
                    break
                values[row, column], called[row, column] = self._call(x, seed), True
                drew[row, column] = self._draws = self._draws or watch.saw_a_draw()
        return Scores(values, int(called.sum()), {CALLED: called, DREW: drew})

    def figures(self, metrics: Mapping[str, Floats]) -> dict[str, float]:
        return {}

    def renamed(self, policy: Policy) -> Policy:
        """A point from another space is matched by its names and values."""
        if not isinstance(self.domain, Named) or not any(self._misfits(policy)):
            return policy
        x = self.domain.located(policy.named_parameters or None, "The policy")
        return self.policy(self.parts, x.tolist())

    def _call(self, x: Floats, seed: int) -> float:
        keywords = {"seed": seed} if self.takes_seed else {}
        argument = self.domain.argument(x)
        try:
            if isinstance(argument, dict):
                return as_number(self.function(**argument, **keywords), "value")
            return as_number(self.function(argument, **keywords), "value")
        except (Exception, SystemExit) as error:
            blame(error, self.id.name, seed)

    def _misfits(self, policy: Policy) -> Iterator[str]:
        point = self.parts["x"]
        # Equal dictionaries may differ in their order.
        if policy.parts != self.parts or list(policy.named_parameters) != list(point.names):
            names = ", ".join(point.names) or "no names"
            yield f"it is no point of size {point.size} with {names}"
        elif not self.domain.contains(policy.vector):
            yield "it lies outside the bounds or choices"
