"""Compiler passes that check, within a user's functions, what Numba's bounds checks leave out."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import IRProcessing

from evo.compiling.helpers import HelperCompiler
from evo.compiling.lowering import VectorLowering

MAX_ROUNDS = 10_000_000
"""Of the `while` loops in one call of a function."""


class EndlessLoopError(Exception):
    """The arguments are the loop's file and line."""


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


@cache
def _jitted(function: Any) -> Any:
    return numba.njit(function, _nrt=False)


def _copy_array(target: Any, source: Any) -> None:
    if target.shape != source.shape:
        raise ValueError("the array's shape is not the field's")
    if 0 <= np.int64(source.ctypes.data) - np.int64(target.ctypes.data) < target.nbytes:
        raise ValueError(
            "the array is a view of the field itself; set one entry, as in state.score[seat], "
            "or copy it through another field"
        )
    for index in np.ndindex(target.shape):
        target[index] = source[index]


def _check_flat_index(flat: Any, index: int) -> None:
    if not 0 <= index < len(flat):
        raise IndexError("index is out of bounds")


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckArrays(FunctionPass):  # type: ignore[misc]
    """Numba copies an array to a field as raw memory, and trusts an index of `flat`."""

    _name = "evo_check_arrays"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [new for old in block.body for new in _checked(state, block.scope, old)]
        return True


def _checked(state: Any, scope: Any, statement: Any) -> Iterator[Any]:
    kinds, at = state.typemap, statement.loc

    def assignment(value: Any, kind: Any) -> Any:
        target = scope.redefine("$evo_check", at)
        kinds[target.name] = kind
        return ir.Assign(value, target, at)

    def call(function: Any, *arguments: Any) -> Iterator[Any]:
        check = _jitted(function)
        yield (named := assignment(ir.Global("check", check, at), numba.typeof(check)))
        expression = ir.Expr.call(named.target, arguments, (), at)
        state.calltypes[expression] = state.typingctx.resolve_function_type(
            kinds[named.target.name], [kinds[argument.name] for argument in arguments], {}
        )
        yield assignment(expression, types.none)

    if isinstance(statement, ir.SetAttr) and isinstance(kinds[statement.value.name], types.Array):
        kind = kinds[statement.target.name].typeof(statement.attr)
        yield (field := assignment(ir.Expr.getattr(statement.target, statement.attr, at), kind))
        yield from call(_copy_array, field.target, statement.value)
        return
    array, index = _indexing(statement)
    if array and isinstance(kinds[array.name], types.NumpyFlatType):
        yield from call(_check_flat_index, array, index)
    yield statement


def _indexing(statement: Any) -> tuple[Any, Any]:
    """The variables for the array and the index, if the statement gets or sets an entry."""
    if isinstance(statement, ir.SetItem | ir.StaticSetItem):
        return statement.target, getattr(statement, "index_var", statement.index)
    value = getattr(statement, "value", None)
    if isinstance(value, ir.Expr) and value.op in ("getitem", "static_getitem"):
        return value.value, value.index if value.op == "getitem" else value.index_var
    return None, None


class _GuardingCompiler(HelperCompiler):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        kinds = [kind for kind, _ in pipeline.passes]
        pipeline.passes[kinds.index(NativeLowering)] = VectorLowering, ""
        pipeline.passes.insert(kinds.index(IRProcessing), (_CountRounds, ""))
        pipeline.add_pass_after(_CheckArrays, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


GUARDING = {"boundscheck": True, "pipeline_class": _GuardingCompiler}
"""Numba's options for a user's functions."""
