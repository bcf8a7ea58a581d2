"""Mark the functions that compiled code may call."""

from collections.abc import Callable

from numba.extending import register_jitable

from evo.compiling.helpers import HelperCompiler

COMPILED = "evo_compiled"
"""Numba's options. As an attribute it survives pickling, which Numba's registration does not."""
_REGISTERED: set[object] = set()


def compiled[F: Callable[..., object]](function: F) -> F:
    """Mark a function that a game's rules call: it is inlined into the engine's loop."""
    if function not in _REGISTERED:
        _REGISTERED.add(function)
        options = vars(function).setdefault(COMPILED, {"forceinline": True})
        usual = {"pipeline_class": HelperCompiler, "error_model": "numpy", "_nrt": False}
        register_jitable(**usual | options)(function)
    return function


def compiled_apart[F: Callable[..., object]](function: F) -> F:
    """`compiled` for a large function, of which inlined copies would only cost compile time."""
    vars(function)[COMPILED] = {"forceinline": False}
    return compiled(function)
