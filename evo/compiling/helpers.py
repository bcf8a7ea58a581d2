"""Compile a kernel's helpers only as far as linking needs.

Numba optimizes each function together with all that it calls, and makes machine code of that. A
game's rules would go through both again at every level of the calls above them.
"""

from typing import Any

from llvmlite import binding, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class HelperCompiler(Compiler):  # type: ignore[misc]
    """A function that Python can call is compiled as usual."""

    def compile_extra(self, function: Any) -> Any:
        if self.state.flags.no_cpython_wrapper:
            self.state.flags.no_cfunc_wrapper = True
            codegen = self.state.targetctx.codegen()
            self.state.library = _HelperLibrary(codegen, function.__qualname__)
        return super().compile_extra(function)


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        whole = self._final_module
        names = [variable.name for variable in whole.global_variables]
        self._final_module = _with_pointers([name for name in names if "NumbaEnv" in name])
        super()._finalize_final_module()
        self._final_module = whole


def _with_pointers(names: list[str]) -> Any:
    """Numba writes the address of a function's environment to such a variable."""
    module, null = ir.Module(), ir.PointerType()(None)
    for name in names:
        variable = ir.GlobalVariable(module, null.type, name)
        variable.linkage, variable.initializer = "common", null
    return binding.parse_assembly(str(module))
