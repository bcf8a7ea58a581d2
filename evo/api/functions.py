"""Optimize a plain function in memory, or drive an optimizer from a loop of your own."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evo import optimizers, tasks
from evo.arenas.functions import DOMAIN, Function, FunctionArena
from evo.arenas.named_domain import Named
from evo.errors import InputError
from evo.optimizers import Method
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.problems.functions import FunctionTask
from evo.support.user_code import as_number
from evo.training.configuring import configure
from evo.training.objectives import fitness, for_optimizer
from evo.training.runner import Callback, champion_on_test_seeds, epochs_of, training_for
from evo.training.settings import Settings, callables_in

logger = logging.getLogger(__name__)


class Optimum(NamedTuple):
    x: Any
    """An array, or for a function with a `space`, its keywords."""
    value: float
    """For a noisy function, the mean over fresh seeds."""
    evaluations: int
    """All calls of the function."""
    failed: int
    """Evaluations that gave NaN or the worst infinity."""


def maximize(
    function: Callable[..., Any],
    *,
    method: Method | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    callbacks: Sequence[Callback] = (),
    **settings: Any,
) -> Optimum:
    """Find the x with the highest `function(x)`. Nothing is written to disk.

    `settings` are those of `Function` and of training, where `steps` limits all calls.
    """
    definition, configured = _set_up(function, method, settings)
    training = training_for(
        configured, definition, Workers.of(jobs, cluster), callables_in(settings)
    )
    for _ in epochs_of(training, callbacks):
        pass
    values = champion_on_test_seeds(training).values
    if lost := int(np.isnan(values).sum()):
        logger.warning("The value leaves out %d of %d calls, which failed.", lost, values.size)
    x = _arena(definition).domain.argument(training.champion.policy.vector)
    return Optimum(x, float(np.nanmean(values)), training.tally.steps, training.tally.failed + lost)


def minimize(function: Callable[..., Any], **settings: Any) -> Optimum:
    """`maximize` with the sign turned. Callbacks see the turned values."""
    plain = function.fitness if isinstance(function, Function) else function

    @wraps(plain)
    def negated(*arguments: Any, **keywords: Any) -> float:
        return -as_number(plain(*arguments, **keywords), "value")

    if settings.get("target") is not None:
        settings["target"] = -settings["target"]
    turned = replace(function, fitness=negated) if isinstance(function, Function) else negated
    optimum = maximize(turned, **settings)
    return optimum._replace(value=-optimum.value)


class AskTell:
    """An optimizer for a loop of your own. Higher scores are better."""

    def __init__(
        self, method: Method | None = None, *, epochs: int = 1000, seed: int = 0, **settings: Any
    ) -> None:
        """`epochs` is how many you mean to run; it paces the cooling and the step sizes."""
        definition, configured = _set_up(
            lambda *x, **named: 0, method, settings | {"epochs": epochs, "seed": seed}
        )
        task = FunctionTask(_arena(definition))
        rng, space = np.random.default_rng(seed), task.space
        start = task.adopt(definition.start, rng) if definition.start else space.sample(rng)
        tuning = configured.stages[0].tuning | callables_in(settings)
        self._optimizer = optimizers.create(
            definition.optimizer(configured.method), space, start, tuning, rng
        )
        self._domain, self._epochs, self._epoch, self._asked = task.domain, epochs, 0, 0

    @property
    def best(self) -> Any:
        """The optimizer's present bet."""
        return self._domain.argument(self._domain.decoded(self._optimizer.best))

    def ask(self) -> Any:
        """Candidates as rows, or as dictionaries for a `space`. Score all in the same way."""
        if self._asked:
            raise InputError("ask was called twice. Call tell with the scores in between.")
        candidates = self._optimizer.ask(min(self._epoch / self._epochs, 1))
        self._asked = len(candidates)
        points = self._domain.decoded(candidates)
        if isinstance(self._domain, Named):
            return [self._domain.argument(x) for x in points]
        return self._domain.argument(points)

    def tell(self, scores: ArrayLike) -> None:
        values = np.asarray(scores, dtype=np.float64)
        if not self._asked:
            raise InputError("tell was called without candidates. Call ask first.")
        if values.shape not in ((self._asked,), (self._asked, 1)):
            raise InputError(f"tell needs {self._asked} scores, and got the shape {values.shape}.")
        rated = fitness(values.reshape(-1, 1), "mean", infinity_wins=True)
        self._optimizer.tell(for_optimizer(rated))
        self._epoch, self._asked = self._epoch + 1, 0


def _set_up(
    function: Callable[..., Any], method: Method | None, settings: dict[str, Any]
) -> tuple[TaskDefinition, Settings]:
    domain = {name: value for name, value in settings.items() if name in DOMAIN}
    given = {name: value for name, value in settings.items() if name not in domain}
    task = (
        replace(function, **domain)
        if isinstance(function, Function)
        else Function(function, **domain)
    )
    definition = tasks.load(task).with_method(method)
    return definition, configure(definition, None, given)


def _arena(definition: TaskDefinition) -> FunctionArena:
    assert isinstance(definition.arena, FunctionArena)
    return definition.arena
