"""What Numba lacks for the rollout loops: vector arithmetic, stack memory and an atomic counter.

A pack is 64 float32 values. LLVM splits it into whatever registers the CPU has, so networks get
vector code with layer sizes that are known only at run time, and compile once for all sizes.
"""

import operator
import os
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

FOR_CARD = "EVO_COMPILES_FOR_CARD"
"""Set in the process that compiles for a graphics card, where a pack is one value."""
LANES = 1 if FOR_CARD in os.environ else 64
QUARTER = LANES // 4
LANE_WORD = "lane_word"
"""In LLVM's code, the name of a word that is loaded from one lane. Vector loads lose it."""

# LLVM would merge the stores of an if and its else into one store through a chosen pointer.
# That pins a game's state in memory, and the loop over lanes stays scalar.
binding.set_option("evo", "-simplifycfg-sink-common=false")

type Pack = Any
type Intrinsic = Callable[..., Any]

_WORD, _LONG = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), LANES) if LANES > 1 else ir.FloatType()


class _PackType(types.Type):  # type: ignore[misc]
    pass


_PACK = _PackType("Pack")
register_model(_PackType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(element, _VECTOR.as_pointer())


def _as_pack(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A pack as it is; a number repeated in every lane."""
    if kind == _PACK:
        return value
    single = context.cast(builder, value, kind, types.float32)
    if LANES == 1:
        return single
    first = builder.insert_element(_VECTOR(ir.Undefined), single, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_WORD, LANES)(None))


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return emit(builder, *(_as_pack(context, builder, kind, value) for kind, value in pairs))

    return _PACK(*kinds), generate


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _PACK(array, types.intp), generate


def _load_quarter(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        short = ir.VectorType(ir.FloatType(), QUARTER).as_pointer()
        address = builder.bitcast(_address(context, builder, array, *values), short)
        quarter, order = builder.load(address, align=4), [*range(QUARTER)] * 4
        return builder.shuffle_vector(quarter, quarter, ir.VectorType(_WORD, LANES)(order))

    return _PACK(array, types.intp), generate


def _store(_: Any, array: Any, index: Any, pack: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, _PACK), generate


def _fused(builder: Any, *packs: Any) -> Any:
    shape = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    name = f"llvm.fmuladd.v{LANES}f32" if LANES > 1 else "llvm.fmuladd.f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), packs)


def _binary(emit: Callable[..., Any]) -> Intrinsic:
    operation: Intrinsic = intrinsic(lambda _, left, right: _lanewise(emit, left, right))
    return operation


def _pick(comparison: str) -> Intrinsic:
    return _binary(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)
    )


def _support(symbol: Callable[..., Any], operation: Intrinsic) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def on_packs(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: operation(left, right)) if _PACK in (left, right) else None


load: Intrinsic = intrinsic(_load)
"""load(array, index): the 64 values from `index` on. The caller keeps that within the array."""
load_quarter: Intrinsic = intrinsic(_load_quarter)
"""load_quarter(array, index): the 16 values from `index` on, four times over."""
store: Intrinsic = intrinsic(_store)
splat: Intrinsic = intrinsic(lambda _, value: _lanewise(lambda builder, pack: pack, value))
multiply_add: Intrinsic = intrinsic(lambda _, a, b, c: _lanewise(_fused, a, b, c))
maximum = _pick(">")
minimum = _pick("<")
_support(operator.sub, _binary(ir.IRBuilder.fsub))
_support(operator.mul, _binary(ir.IRBuilder.fmul))
_support(operator.truediv, _binary(ir.IRBuilder.fdiv))


def _array_over(context: Any, builder: Any, kind: Any, memory: Any, count: int) -> Any:
    element = context.get_data_type(kind.dtype)
    size = context.get_constant(types.intp, context.get_abi_sizeof(element))
    array = context.make_array(kind)(context, builder)
    shape, data = [size.type(count)], builder.bitcast(memory, element.as_pointer())
    context.populate_array(
        array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()


def _stack(_: Any, count: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        space = ir.ArrayType(context.get_data_type(kind.dtype), count.literal_value)
        with builder.goto_entry_block():
            memory = builder.alloca(space)
        memory.align = 64
        return _array_over(context, builder, kind, memory, count.literal_value)

    return kind(count, dtype), generate


def _as_words(_: Any, records: Any) -> Any:
    kind = types.Array(types.float32, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        memory = context.make_array(records)(context, builder, values[0]).data
        return _array_over(context, builder, kind, memory, records.dtype.size // 4)

    return kind(records), generate


def _copy_words(_: Any, count: Any, to: Any, to_at: Any, source: Any, source_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def word(kind: Any, array: Any, place: Any, index: int) -> Any:
            start, stride = cgutils.unpack_tuple(builder, place)
            offset = builder.add(start, builder.mul(stride, stride.type(index)))
            memory = context.make_array(kind)(context, builder, array).data
            return builder.gep(memory, [offset], inbounds=True)

        for index in range(count.literal_value):
            value = builder.load(word(source, values[3], values[4], index))
            builder.store(value, word(to, values[1], values[2], index))

    place = types.UniTuple(types.intp, 2)
    return types.none(count, to, place, source, place), generate


def _lane_mover(move: Callable[..., None]) -> Intrinsic:
    """`move` gets the address of each word or long word of a record, and its words in the lanes."""

    def typed(_: Any, record: Any, lanes: Any, lane: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            memory = context.make_array(lanes)(context, builder, values[1]).data
            words = builder.bitcast(values[0], memory.type)
            for unit in _units(record.dtype):
                places = [builder.add(values[2], values[2].type(word * LANES)) for word in unit]
                shared = [builder.gep(memory, [place], inbounds=True) for place in places]
                move(builder, builder.gep(words, [_WORD(unit[0])], inbounds=True), shared)

        return types.none(record, lanes, types.intp), generate

    agent: Intrinsic = intrinsic(typed)
    return agent


def _units(dtype: Any) -> Iterator[range]:
    """The words of a record, in pairs where they make up a 64-bit number."""
    long = {
        (offset + within) // 4
        for kind, offset, *_ in dtype.fields.values()
        if kind.base.itemsize == kind.base.alignment == 8
        for within in range(0, kind.itemsize, 8)
    }
    for word in range(dtype.itemsize // 4):
        if word - 1 not in long:
            yield range(word, word + 1 + (word in long))


# A 64-bit number is split and joined by arithmetic. Loading it whole would halve the width of the
# vector code, and copying it word by word would prevent any.


def _from_lane(builder: Any, own: Any, shared: list[Any]) -> None:
    value, *rest = (builder.load(place, LANE_WORD) for place in shared)
    if rest:
        low, high = (builder.zext(builder.bitcast(half, _WORD), _LONG) for half in (value, *rest))
        value = builder.or_(low, builder.shl(high, _LONG(32)))
    builder.store(value, builder.bitcast(own, value.type.as_pointer()))


def _to_lane(builder: Any, own: Any, shared: list[Any]) -> None:
    if len(shared) == 1:
        builder.store(builder.load(own), shared[0])
        return
    whole = builder.load(builder.bitcast(own, _LONG.as_pointer()))
    for half, place in zip((whole, builder.lshr(whole, _LONG(32))), shared, strict=True):
        builder.store(builder.bitcast(builder.trunc(half, _WORD), ir.FloatType()), place)


def _copy_record(_: Any, to: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cgutils.raw_memcpy(builder, *values, context.get_constant(types.intp, to.size), 1)

    return types.none(to, to), generate


def _cast_tuple(_: Any, values: Any) -> Any:
    kind = types.UniTuple(types.float32, len(values))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], values, kind)

    return kind(values), generate


def _claim(_: Any, counter: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        memory = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", memory, values[1], "monotonic")

    return types.int64(counter, types.int64), generate


claim: Intrinsic = intrinsic(_claim)
"""claim(counter, amount): add to `counter[0]` atomically, and return what it held before."""
stack: Intrinsic = intrinsic(prefer_literal=True)(_stack)
"""stack(count, dtype): an array of constant length, which LLVM knows that nothing aliases."""
as_words: Intrinsic = intrinsic(_as_words)
"""as_words(records): the first record's memory as float32 values."""
copy_words: Intrinsic = intrinsic(prefer_literal=True)(_copy_words)
"""copy_words(count, to, (start, stride), source, (start, stride)), fully unrolled."""
from_lane = _lane_mover(_from_lane)
"""from_lane(record, lanes, lane): fill a record from an array of 64, with the lane fastest."""
to_lane = _lane_mover(_to_lane)
_copy_bytes: Intrinsic = intrinsic(_copy_record)


def copy_record(to: Any, source: Any) -> None:
    """Numba's own assignment goes byte by byte, and is slow to compile."""
    to[...] = source


overload(copy_record, jit_options={"forceinline": True})(
    lambda to, source: lambda to, source: _copy_bytes(to, source)
)
_cast_to_float32: Intrinsic = intrinsic(_cast_tuple)


def as_float32(values: Any) -> Any:
    """Compiled code can loop over a tuple only if its numbers are of one type."""
    return values


@overload(as_float32, jit_options={"forceinline": True})
def _as_float32(values):  # type: ignore[no-untyped-def]
    if isinstance(values, types.BaseTuple):
        return lambda values: _cast_to_float32(values)
    return lambda values: values
