"""Turn a user's typed function into LLVM code that a loop over lanes can vectorize."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

from evo.compiling import elementary
from evo.compiling.reals import Real
from evo.compiling.unrolling import loops_by_jump, mark_loop

_FORMULAS: dict[object, Callable[..., Real]] = {
    getattr(library, name): getattr(elementary, name)
    for library in (math, np)
    for name in ("sin", "cos", "tan", "exp", "tanh", "sqrt", "hypot")
} | dict.fromkeys((operator.mod, operator.imod, np.remainder), elementary.remainder)


class _Lower(Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        self.loops = loops_by_jump(self.func_ir, self.fndesc.typemap)

    def lower_inst(self, statement: Any) -> None:
        super().lower_inst(statement)
        if (loop := self.loops.get(id(statement))) is not None:
            mark_loop(self.builder.block.terminator, loop)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        function, arguments = self._operation(expression)
        is_real = all(
            isinstance(self.typeof(a.name), types.Float | types.Integer) for a in arguments
        )
        if not (function in _FORMULAS and is_real):
            return super().lower_expr(kind, expression)
        width = self.fndesc.calltypes[expression].return_type
        if not isinstance(width, types.Float):
            return super().lower_expr(kind, expression)
        reals = (Real(self.builder, self._cast_var(argument, width)) for argument in arguments)
        return self.context.cast(self.builder, _FORMULAS[function](*reals).value, width, kind)

    def _operation(self, expression: Any) -> tuple[object, list[ir.Var]]:
        # A helper under Numba's own decorator has to raise where it divides by zero.
        may_raise = self.context.error_model.raise_on_fp_zero_division
        if expression.op in ("binop", "inplace_binop") and not may_raise:
            return expression.fn, [expression.lhs, expression.rhs]
        if expression.op == "call" and not (expression.kws or expression.vararg):
            callee = self.typeof(expression.func.name)
            if isinstance(callee, types.Function):
                return callee.typing_key, expression.args
        return None, []


@register_pass(mutates_CFG=True, analysis_only=False)
class VectorLowering(NativeLowering):  # type: ignore[misc]
    """Takes the place of Numba's `NativeLowering` in a pipeline."""

    _name = "evo_vector_lowering"
    lowering_class = _Lower
