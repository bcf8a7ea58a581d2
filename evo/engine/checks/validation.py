"""Refuse a user's game whose declarations the engine would misread."""

import inspect
import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from evo.engine import simultaneous
from evo.errors import InputError, look_up
from evo.game import ENGINE_FIELDS, Game, Scale
from evo.policies.interface import controls_for
from evo.policies.parts import LARGEST_PARAMETER
from evo.support.signatures import signature_of

ROLES = {
    "reset": "a function of (state, tables)",
    "observe": "a function of (state, tables, out) that writes to out",
    "step": "a function of (state, tables, action) that says whether the game is over",
    "turn": "a function of (state, tables) that returns the seat and the decision's index",
    "forbid": "a function of (state, tables, legal) that clears flags",
    "script": "a function of (state, tables, index) that returns an action's index",
}
_STEERING = "a function of (state, tables, index, action) that writes to action"
MAX_STEPS = 2**31 - 1
MAX_STATE_BYTES = 8 * 2**20  # Every episode begins by clearing its state.
MAX_NAMES = 100_000
_REPORTED = ("score", "mean", "std", "episodes", "task", "seeds", "scores", "seconds")


def validate(game: Game) -> None:
    if game.max_steps > MAX_STEPS:
        raise InputError(f"A game's max_steps may be {MAX_STEPS:,} at most.")
    if game.simultaneous:
        _check_simultaneous(game)
    elif game.seats > 1 and game.turn is Game.turn:
        raise InputError(
            "A game with several seats needs turn, which says whose move it is, "
            "or simultaneous=True."
        )
    if controls_for(game.actions) and (game.forbid is not Game.forbid or not game.offered.all()):
        raise InputError(
            "Ranges and buttons are all set in every step, so neither forbid nor a decision can "
            "rule one out. Let step ignore it."
        )
    if len(game.decisions) > 1 and game.turn is Game.turn:
        raise InputError("A game with several decisions needs turn, which says which one is due.")
    if game.scripts and game.script is Game.script:
        raise InputError("A game with scripts needs script, which gives their actions.")
    _check_rules(game)
    _check_names(game)
    _check_fields(game)


def _check_simultaneous(game: Game) -> None:
    if game.seats == 1 or game.turn is not Game.turn or len(game.decisions) > 1:
        raise InputError("A simultaneous game has several seats, one decision and no turn.")
    for name in {*game.fields, *game.metrics} & {*simultaneous.FIELDS}:
        raise InputError(f"A simultaneous game gets a field {name!r}. Take it out of fields.")


def _check_rules(game: Game) -> None:
    steers = bool(game.control_count and game.scripts)
    for name, role in (ROLES | ({"script": _STEERING} if steers else {})).items():
        rule = inspect.unwrap(getattr(game, name))
        if not isinstance(rule, FunctionType):
            raise InputError(f"A game's {name} must be {role}, not {rule!r}.")
        try:
            signature_of(rule).bind(*role.partition(")")[0].split(","))
        except TypeError:
            place = f"{rule.__code__.co_filename}, line {rule.__code__.co_firstlineno}"
            raise InputError(f"{place}: {rule.__name__} must be {role}.") from None


def _check_names(game: Game) -> None:
    scales = game.observations.values() if isinstance(game.observations, Mapping) else [None]
    if not all(isinstance(scale, Scale) for scale in scales):
        raise InputError('Give observations with their scales, as in {"x": evo.Scale(0, 1)}.')
    for name, (center, spread) in game.observations.items():
        if not (abs(center) <= LARGEST_PARAMETER and 1 / LARGEST_PARAMETER <= spread < math.inf):
            raise InputError(f"The scale of {name!r} needs a finite center and a spread above 0.")
    for part in ("observations", "actions", "metrics", "scripts"):
        names = getattr(game, part)
        if isinstance(names, str) or not len(set(names)) == len(names) <= MAX_NAMES:
            raise InputError(f"A game's {part} are a tuple of up to {MAX_NAMES:,} distinct names.")
    check_meanings(game.meanings, game.observations)
    actions = dict.fromkeys(game.actions)
    for decision in game.decisions.values():
        for name in decision.observations:
            look_up("observation", name, game.observations)
        for name in decision.actions:
            look_up("action", name, actions)
    for name in {*game.metrics} & {*_REPORTED, *ENGINE_FIELDS}:
        raise InputError(f"evo has a {name!r} of its own. Give that metric another name.")


def _check_fields(game: Game) -> None:
    for name, declared in game.fields.items():
        kind = _field_type(name, declared)
        is_like_a_result = kind.base.kind == "f" and kind.shape == game.result_shape
        if name in game.metrics and not is_like_a_result:
            raise InputError(f"The metric {name!r} gets a field of floats. Take it out of fields.")
        if name in ENGINE_FIELDS or (name in game.results and not is_like_a_result):
            raise InputError(
                f"The engine has a field {name!r} of its own. "
                "Take it out of fields, or give yours another name."
            )
    if (size := game.state_dtype.itemsize) > MAX_STATE_BYTES:
        raise InputError(
            f"The state of {game.name} takes {size:,} bytes, and the limit is "
            f"{MAX_STATE_BYTES:,}. Use smaller types, or move what never changes to tables."
        )


def _field_type(name: str, declared: DTypeLike) -> np.dtype[Any]:
    with suppress(TypeError, ValueError):
        kind = np.dtype(declared)
        if kind.base.kind in "biufcV" and kind.base != np.float16 and not kind.hasobject:
            return kind
    raise InputError(
        f"The field {name!r} cannot be {declared!r}. "
        "Give a type of number, as np.int32, or one with a shape, as (np.float32, (8, 8))."
    )


def check_meanings(meanings: Any, observations: Collection[str]) -> None:
    texts = [*meanings, *meanings.values()] if isinstance(meanings, Mapping) else [0]
    if not all(isinstance(text, str) for text in texts):
        raise InputError('Give meanings as text by observation, as in {"x": "Metres from home"}.')
    for key in meanings.keys() - set(observations):
        if not any(fnmatchcase(name, key) for name in observations):
            look_up("observation", key, dict.fromkeys(observations))
