"""A hash of what a function does: its code, and the functions and constants that it reaches."""

import hashlib
import re
import sys
from collections.abc import Iterator
from enum import Enum
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType

import numpy as np

_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy", "scipy"}


def fingerprint(*values: object) -> str:
    digest = hashlib.sha256()
    for ingredient in _ingredients(values, (), set()):
        digest.update(ingredient + b"\0")
    return digest.hexdigest()[:24]


def reached(function: object) -> list[FunctionType]:
    """The functions outside libraries that `function` may call, itself included."""
    seen: set[object] = set()
    list(_ingredients(function, (), seen))
    return [value for value in seen if isinstance(value, FunctionType)]


def _ingredients(value: object, names: tuple[str, ...], seen: set[object]) -> Iterator[bytes]:
    """`names` are those that the calling code mentions: the attributes that matter in a module."""
    if isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
        return
    value = getattr(value, "py_func", value)  # the function within a Numba dispatcher
    held: tuple[object, ...] = ()
    if isinstance(value, list | dict):
        if id(value) in seen:  # It may hold itself.
            return
        seen.add(id(value))
    if isinstance(value, tuple | list):
        label, held = repr(getattr(value, "_fields", len(value))), tuple(value)
    elif isinstance(value, dict):
        label, held = "dict", tuple(value.items())
    elif isinstance(value, set | frozenset):
        label = repr(sorted(map(repr, value)))
    elif isinstance(value, partial):
        label, held = "partial", (value.func, value.args, value.keywords)
    elif isinstance(value, MethodType):
        label, held = "method", (value.__func__,)
    elif isinstance(value, CodeType):
        label, held = repr((value.co_code, value.co_names)), value.co_consts
    elif isinstance(value, ModuleType):
        label = "module"
        if value.__name__.partition(".")[0] not in _LIBRARIES:
            fresh = [name for name in names if name in vars(value) and (value, name) not in seen]
            seen.update((value, name) for name in fresh)
            held = tuple(vars(value)[name] for name in fresh)
    elif isinstance(value, FunctionType | type):
        label = value.__qualname__
        if (value.__module__ or "").partition(".")[0] not in _LIBRARIES and value not in seen:
            seen.add(value)
            names, held = _contents(value)
    else:
        label = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    yield label.encode()
    for item in held:
        yield from _ingredients(item, names, seen)


def _contents(value: FunctionType | type) -> tuple[tuple[str, ...], tuple[object, ...]]:
    if isinstance(value, type):
        kinds = (FunctionType, Enum, int, float, str, tuple)
        members = [item for item in vars(value).items() if isinstance(item[1], kinds)]
        described = ("__module__", "__doc__", "__firstlineno__")
        return (), (*value.__bases__, *(item for item in members if item[0] not in described))
    names = _names(value.__code__)
    used = [value.__globals__[name] for name in names if name in value.__globals__]
    enclosed = [cell.cell_contents for cell in value.__closure__ or () if _is_filled(cell)]
    # A list, set or dictionary may be a log or a cache, which fills without the code changing.
    fixed = [item for item in (*used, *enclosed) if not isinstance(item, list | set | dict)]
    return names, (value.__code__, value.__defaults__, value.__kwdefaults__, *fixed)


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return sum(inner, code.co_names)


def _is_filled(cell: CellType) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True
