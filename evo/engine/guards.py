"""The checks that are compiled into every game that a user brings."""

from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.untyped_passes import IRProcessing
from numba.extending import overload

from evo.arrays import Flags, Singles
from evo.fingerprint import variables_of
from evo.game import Game, State, Tables, compiled

MAX_ROUNDS = 10_000_000
"""Of the `while` loops in one call of a function."""


class RuleError(Exception):
    """A rule returned, but what it gave is of no use. The arguments are the rule and the fault."""


class EndlessLoopError(Exception):
    """The arguments are the loop's file and line."""


def guarded_rules(game: Game, rules: Mapping[str, Any]) -> dict[str, Any]:
    """`rules`, each of which now raises a `RuleError` where the engine would go wrong."""
    observe, step, turn, forbid, script = (
        rules.get(name, getattr(game, name))
        for name in ("observe", "step", "turn", "forbid", "script")
    )
    seats, decisions = game.seats, len(game.decisions)
    observations, actions = len(game.observations), len(game.actions)
    needed = needed_observations(game)
    offered = np.array([np.isin(game.actions, own.actions) for own in game.decisions.values()])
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
    def guarded_observe(state: State, tables: Tables, seen: Singles) -> None:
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
        forbid(state, tables, legal)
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
    def guarded_step(state: State, tables: Tables, action: int) -> bool:
        return is_over(step(state, tables, action))

    guards: dict[str, Callable[..., Any]] = {
        "observe": guarded_observe,
        "step": guarded_step,
        "turn": guarded_turn,
        "forbid": guarded_forbid,
        "script": guarded_script,
    }
    return {name: guards.get(name, rule) for name, rule in rules.items()}


def unguarded(game: Game, name: str) -> Any:
    """The user's own function behind a rule."""
    rule = getattr(game, name)
    rule = variables_of(rule)[name] if getattr(rule, "__module__", "") == __name__ else rule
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


def _round_counter(loop: ir.Loc) -> Any:
    file, line = loop.filename, loop.line

    def count_round(rounds: int) -> int:
        if rounds > MAX_ROUNDS:
            raise EndlessLoopError(file, line)
        return rounds + 1

    return numba.njit(count_round, forceinline=True)


@register_pass(mutates_CFG=False, analysis_only=False)
class _CountRounds(FunctionPass):  # type: ignore[misc]
    """Nothing can interrupt compiled code, so a `while` loop has to give up by itself."""

    _name = "evo_count_rounds"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        heads = [blocks[label] for label in compute_cfg_from_blocks(blocks).loops()]
        heads = [head for head in heads if not any(head.find_exprs("iternext"))]
        if not heads:
            return False
        entry = blocks[min(blocks)]
        rounds = entry.scope.redefine("evo.rounds", entry.loc, rename=False)
        entry.prepend(ir.Assign(ir.Const(0, entry.loc), rounds, entry.loc))
        for head in heads:
            counter, at = head.scope.make_temp(head.loc), head.loc
            head.prepend(ir.Assign(ir.Expr.call(counter, [rounds], (), at), rounds, at))
            head.prepend(ir.Assign(ir.Global("count_round", _round_counter(at), at), counter, at))
        return True


class _GuardingCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes.insert(
            [kind for kind, _ in pipeline.passes].index(IRProcessing), (_CountRounds, "")
        )
        pipeline.finalize()
        return [pipeline]


GUARDING = {"boundscheck": True, "pipeline_class": _GuardingCompiler}
"""Numba's options for a user's functions."""
