"""The classes of plain games and of Gymnasium environments as tasks."""

import math
from collections.abc import Mapping
from functools import partial
from numbers import Real
from typing import Any

from evo.arenas.python_games import PlainEnvironment, PythonArena, plain_interface
from evo.engine.checks.validation import check_meanings
from evo.errors import InputError
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.support.randomness import borrowed_globals
from evo.support.signatures import signature_of
from evo.support.user_code import exit_as_failure, shown
from evo.tasks.own.defaults import LIMIT_OPTION, PYTHON_GAME
from evo.tasks.own.replays.environments import environment_renderer
from evo.tasks.own.replays.plain import plain_renderer


def class_definition(kind: type, identity: TaskId, options: Mapping[str, Any]) -> TaskDefinition:
    signature, arguments = signature_of(kind), dict(options)
    # evo takes this option itself, as `gymnasium.make` does, unless the class has a use for it.
    limit = None if LIMIT_OPTION in signature.parameters else arguments.pop(LIMIT_OPTION, None)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise InputError(f"{kind.__name__} {error}. Its arguments come from --set.") from None
    make = partial(kind, **arguments)
    with borrowed_globals(), exit_as_failure(identity.name):
        game = make()
    if hasattr(game, "observation_space"):
        from evo.tasks.own.gym import environment_arena

        arena = environment_arena(make, game, identity, _step_limit(limit, LIMIT_OPTION), kind)
        renderer = environment_renderer(game)
    else:
        steps = _step_limit(limit, LIMIT_OPTION) or _step_limit(getattr(game, "max_steps", None))
        arena = PythonArena(partial(PlainEnvironment, make), plain_interface(game), identity, steps)
        arena.meanings = getattr(game, "meanings", {})
        check_meanings(arena.meanings, arena.interface.observations)
        renderer = plain_renderer(kind)
    return TaskDefinition(arena=arena, defaults=PYTHON_GAME, renderer=renderer)


def _step_limit(limit: Any, name: str = "max_steps") -> int | None:
    if limit is None or limit == math.inf:
        return None
    if not isinstance(limit, Real) or limit < 1 or limit % 1:
        raise InputError(f"{name} must be a whole number from 1 on (got {shown(limit)}).")
    return int(float(limit))
