"""Floats whose arithmetic writes LLVM instructions, so that a formula reads as a formula.

Nothing here branches, and every operation is rounded as IEEE 754 says. The code can therefore be
vectorized, and gives the same bits when it is.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

type Condition = Any
"""An LLVM value of one bit."""
type Operand = Real | float


@dataclass(frozen=True, eq=False)
class Real:
    """A float32 or float64. Python's numbers take the width of the `Real` that they meet."""

    builder: Any
    value: Any

    @property
    def format(self) -> np.finfo[Any]:
        return np.finfo(np.float32 if self.value.type == ir.FloatType() else np.float64)

    def like(self, other: Operand) -> Real:
        """`other` at this width."""
        builder, kind = self.builder, self.value.type
        if not isinstance(other, Real):
            return Real(builder, kind(float(other)))
        convert = builder.fptrunc if kind == ir.FloatType() else builder.fpext
        return Real(builder, convert(other.value, kind))

    def widened(self) -> Real:
        return Real(self.builder, self.builder.fpext(self.value, ir.DoubleType()))

    def apply(self, intrinsic: str, *others: Operand) -> Real:
        """One of LLVM's functions, such as `sqrt`, `floor` or `fma`."""
        values = [self.like(operand).value for operand in (self, *others)]
        shape = ir.FunctionType(self.value.type, [value.type for value in values])
        name = f"llvm.{intrinsic}.f{self.format.bits}"
        function = cgutils.get_or_insert_function(self.builder.module, shape, name)
        return Real(self.builder, self.builder.call(function, values))

    def unless(self, condition: Condition, other: Operand) -> Real:
        """`other` where the condition holds."""
        chosen = self.builder.select(condition, self.like(other).value, self.value)
        return Real(self.builder, chosen)

    def clamped(self, low: float, high: float) -> Real:
        raised = self.unless(self < low, low)
        return raised.unless(raised > high, high)

    def has_bit(self, bit: int) -> Condition:
        """Of a whole number, in two's complement."""
        bits = self._low_bits()
        masked = self.builder.and_(bits, bits.type(1 << bit))
        return self.builder.icmp_unsigned("!=", masked, bits.type(0))

    def power_of_two(self) -> Real:
        """Of a whole number that is the exponent of a normal float."""
        bits = self._low_bits(self.format.maxexp - 1)
        shifted = self.builder.shl(bits, bits.type(self.format.nmant))
        return Real(self.builder, self.builder.bitcast(shifted, self.value.type))

    def _low_bits(self, offset: int = 0) -> Any:
        """The sum has its units in the last bit. Few CPUs convert vectors to 64-bit integers."""
        total = self + (1.5 * 2.0**self.format.nmant + offset)
        return self.builder.bitcast(total.value, ir.IntType(self.format.bits))

    def equals(self, other: Operand) -> Condition:
        return self.builder.fcmp_ordered("==", self.value, self.like(other).value)

    def __lt__(self, other: Operand) -> Condition:
        return self.builder.fcmp_ordered("<", self.value, self.like(other).value)

    def __gt__(self, other: Operand) -> Condition:
        return self.like(other) < self

    def __add__(self, other: Operand) -> Real:
        return Real(self.builder, self.builder.fadd(self.value, self.like(other).value))

    def __sub__(self, other: Operand) -> Real:
        return Real(self.builder, self.builder.fsub(self.value, self.like(other).value))

    def __mul__(self, other: Operand) -> Real:
        return Real(self.builder, self.builder.fmul(self.value, self.like(other).value))

    def __truediv__(self, other: Operand) -> Real:
        return Real(self.builder, self.builder.fdiv(self.value, self.like(other).value))

    def __neg__(self) -> Real:
        return Real(self.builder, self.builder.fneg(self.value))

    def __abs__(self) -> Real:
        return self.apply("fabs")
