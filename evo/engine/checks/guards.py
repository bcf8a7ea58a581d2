"""Wrappers that check what the rules of a user's game give to the engine."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.extending import overload

from evo.game import Game, State, Tables, compiled
from evo.support.arrays import Flags, Floats32
from evo.support.fingerprint import variables_of


class RuleError(Exception):
    """A rule returned, but what it gave is of no use. The arguments are the rule and the fault."""


def guarded_rules(game: Game, rules: Mapping[str, Any]) -> dict[str, Any]:
    """`rules`, each of which now raises a `RuleError` where the engine would go wrong."""
    observe, step, turn, forbid, script = (
        rules.get(name, getattr(game, name))
        for name in ("observe", "step", "turn", "forbid", "script")
    )
    seats, decisions = game.seats, len(game.decisions)
    observations, actions = len(game.observations), len(game.actions)
    needed = needed_observations(game)
    offered = game.offered
    needs_all = bool(needed.all())

    @compiled
    def guarded_turn(state: State, tables: Tables) -> tuple[int, int]:
        seat, decision = turn(state, tables)
        if not 0 <= seat < seats:
            raise RuleError("turn", "gave a seat that the game does not have")
        if not 0 <= decision < decisions:
            raise RuleError("turn", "gave a decision that the game does not have")
        return seat | 0, decision | 0

    @compiled
    def guarded_observe(state: State, tables: Tables, seen: Floats32) -> None:
        for index in range(observations):
            seen[index] = np.nan
        observe(state, tables, seen)
        decision, is_sound = 0 if decisions == 1 else guarded_turn(state, tables)[1], True
        for index in range(observations):
            is_sound &= (abs(seen[index]) < np.inf) | (not (needs_all or needed[decision, index]))
        if not is_sound:
            raise RuleError("observe", "left an observation unwritten, NaN or infinite")

    @compiled
    def guarded_forbid(state: State, tables: Tables, legal: Flags) -> None:
        is_nothing(forbid(state, tables, legal), legal)
        decision, has_any = 0 if decisions == 1 else guarded_turn(state, tables)[1], False
        for action in range(actions):
            has_any |= legal[action] & offered[decision, action]
        if not has_any:
            raise RuleError("forbid", "left no legal action; end the game first, or allow a pass")

    @compiled
    def guarded_script(state: State, tables: Tables, index: int) -> int:
        action: int = script(state, tables, index)
        if not 0 <= action < actions:
            raise RuleError("script", "gave an action that the game does not have")
        return action

    @compiled
    def guarded_step(state: State, tables: Tables, action: Any) -> bool:
        return is_over(step(state, tables, action))

    guards: dict[str, Callable[..., Any]] = {
        "observe": guarded_observe,
        "step": guarded_step,
        "turn": guarded_turn,
        "forbid": guarded_forbid,
    }
    if not game.control_count:
        guards["script"] = guarded_script
    return {name: guards.get(name, rule) for name, rule in rules.items()}


def unguarded(game: Game, name: str) -> Any:
    """The user's own function behind a rule."""
    rule: Any = getattr(game, name)
    rule = variables_of(rule)[name] if getattr(rule, "__module__", "") == __name__ else rule
    if game.simultaneous and name == "step":
        rule = variables_of(rule)[name]
    return getattr(rule, "py_func", rule)


def needed_observations(game: Game) -> Flags:
    """[decision, observation]"""
    names = list(game.observations)
    return np.array([np.isin(names, own.observations) for own in game.decisions.values()])


NO_VERDICT = "must return True or False, for whether the game is over, on every path"


def is_over(verdict: object) -> bool:
    if not isinstance(verdict, int | np.integer | np.bool_):
        raise RuleError("step", NO_VERDICT)
    return bool(verdict)


@overload(is_over, jit_options={"forceinline": True})
def _is_over(verdict):  # type: ignore[no-untyped-def]
    if not isinstance(verdict, types.Boolean | types.Integer):
        raise TypingError(NO_VERDICT)
    return lambda verdict: verdict != 0


NO_RESULT = {
    "forbid": "must clear the flags of the illegal actions in legal, and return nothing",
    "script": "must write its values to action, and return nothing",
}


def is_nothing(result: object, given: object) -> None:
    """Checked when it is compiled. A rule may hand back the array that it was `given`."""


@overload(is_nothing, jit_options={"forceinline": True})
def _is_nothing(result, given):  # type: ignore[no-untyped-def]
    if not isinstance(result, types.NoneType | types.Array):
        raise TypingError(NO_RESULT["forbid" if given.dtype == types.boolean else "script"])
    return lambda result, given: None
