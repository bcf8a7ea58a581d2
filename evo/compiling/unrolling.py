"""Unroll the short loops of a game's physics, since LLVM vectorizes only an innermost loop.

By itself LLVM unrolls small bodies only, and so leaves the loops over substeps, stages and bodies.
"""

import math
import operator
import os
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.ir_utils import build_definitions, find_const, get_definition, guard, require

MOST_ROUNDS = 16
MOST_OPERATIONS = 4000
"""Of an unrolled loop, with all that it calls. Compile time grows faster than this number."""

_OPERATIONS = ("binop", "inplace_binop", "call")
_SIZES: WeakKeyDictionary[Any, float] = WeakKeyDictionary()
"""The operations of each function so far, once unrolled. Helpers compile before their callers."""


class Loop(NamedTuple):
    header: int
    place: ir.Loc
    is_unrolled: bool


def loops_by_jump(function: Any, kinds: Any) -> dict[int, Loop]:
    """For the `id` of each jump that begins another round, its loop."""
    blocks, edges = function.blocks, {}
    function._definitions = build_definitions(blocks)
    sizes = {label: _size(block, kinds) for label, block in blocks.items()}
    loops = compute_cfg_from_blocks(blocks).loops().values()
    for loop in sorted(loops, key=lambda loop: len(loop.body)):  # inner ones first
        rounds = guard(_rounds, function, kinds, blocks[loop.header]) or math.inf
        size = rounds * sum(sizes[label] for label in loop.body)
        is_short = rounds <= MOST_ROUNDS and size <= MOST_OPERATIONS
        for label in loop.body:
            sizes[label] = sizes[label] * rounds if is_short else math.inf
        # The loops of board games would only cost compile time.
        is_unrolled = is_short and any(_has_floats(blocks[label], kinds) for label in loop.body)
        jumps = [blocks[label].terminator for label in loop.body]
        place = min((jump.loc for jump in jumps), key=lambda place: place.line)
        for jump in jumps:
            if loop.header in jump.get_targets():
                edges[id(jump)] = Loop(loop.header, place, is_unrolled)
    _SIZES[function.func_id.func] = sum(sizes.values())
    return edges


def mark_loop(jump: Any, loop: Loop) -> None:
    """Tell LLVM whether to unroll it, and leave its place for `inspection.py` to find."""
    node = jump.module.add_metadata
    notes = [node(["evo.place", os.fsencode(loop.place.filename).hex(), str(loop.place.line)])]
    if loop.is_unrolled:
        notes.append(node(["llvm.loop.unroll.full"]))
    identity = node([f"loop {loop.header}"])
    identity.operands = (identity, *notes)  # LLVM knows a loop by a node that holds itself.
    jump.set_metadata("llvm.loop", identity)


def _callee(call: Any, kinds: Any) -> object:
    kind = kinds[call.func.name]
    if isinstance(kind, types.Dispatcher):
        return kind.dispatcher.py_func
    return kind.typing_key if isinstance(kind, types.Function) else None


def _helpers(block: Any, kinds: Any) -> list[object]:
    callees = (_callee(call, kinds) for call in block.find_exprs("call"))
    return [callee for callee in callees if callee in _SIZES]


def _size(block: Any, kinds: Any) -> float:
    own = sum(expression.op in _OPERATIONS for expression in block.find_exprs())
    return own + sum(_SIZES[helper] for helper in _helpers(block, kinds))


def _has_floats(block: Any, kinds: Any) -> bool:
    """Whether it computes with floats, or calls a helper that may."""
    values = (kinds[own.target.name] for own in block.find_insts(ir.Assign))
    return any(isinstance(kind, types.Float) for kind in values) or bool(_helpers(block, kinds))


def _rounds(function: Any, kinds: Any, header: Any) -> int | None:
    """Of a `for` over a range of constants, a tuple or a field. To be called by `guard`."""
    for advance in header.find_exprs("iternext"):
        iterable = get_definition(function, advance.value).value
        if isinstance(kinds[iterable.name], types.RangeType):
            call = get_definition(function, iterable)
            require(getattr(call, "op", None) == "call" and _callee(call, kinds) is range)
            bounds = [_constant(function, kinds, bound) for bound in call.args]
            is_known = bounds and all(isinstance(bound, int) for bound in bounds)
            return len(range(*bounds)) if is_known and bounds[2:] != [0] else None
        if isinstance(kinds[iterable.name], types.EnumerateType):
            call = get_definition(function, iterable)
            require(getattr(call, "op", None) == "call" and _callee(call, kinds) is enumerate)
            iterable = call.args[0]
        return _length(kinds[iterable.name])
    return None


def _constant(function: Any, kinds: Any, variable: Any) -> Any:
    source = get_definition(function, variable)
    operation = getattr(source, "op", None)
    if operation == "call":
        return _length(kinds[source.args[0].name]) if _callee(source, kinds) is len else None
    if operation == "static_getitem" and isinstance(source.index, int):
        owner = get_definition(function, source.value)
        require(getattr(owner, "op", None) == "getattr" and owner.attr == "shape")
        field = kinds[owner.value.name]
        return field.shape[source.index] if isinstance(field, types.NestedArray) else None
    if operation == "binop" and source.fn in (operator.add, operator.sub, operator.mul):
        sides = [_constant(function, kinds, side) for side in (source.lhs, source.rhs)]
        return source.fn(*sides) if all(isinstance(side, int) for side in sides) else None
    return find_const(function, variable)


def _length(kind: Any) -> int | None:
    if isinstance(kind, types.NestedArray):
        return int(kind.shape[0])
    return len(kind) if isinstance(kind, types.BaseTuple) else None
