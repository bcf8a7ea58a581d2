"""Hashes of what code does: its instructions, and the functions and values that it reaches."""

import dis
import hashlib
import logging
import random
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_SCHEME = f"{sys.implementation.cache_tag}-"
"""Marks the fingerprints that can be compared with today's: each Python has other instructions."""
_PLAIN = (bool, int, float, complex, str, bytes, type(None))
_RESTLESS = (random.Random, np.random.Generator, np.random.RandomState, logging.Logger)
_MUTATORS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "insert"),
    *("pop", "popitem", "popleft", "put", "remove", "setdefault", "update", "write"),
}

type Description = tuple[str | bytes, Iterable[object]]
"""A value's own label, and the values that it holds."""


def fingerprint(*values: object, ignored_methods: Sequence[object] = ()) -> str:
    """Of a user's task or function. It leaves out libraries' code, and the task's own logs."""
    survey = _TaskWalk(values, set(), ignored_methods)
    survey.digest()
    return _SCHEME + _TaskWalk(values, survey.found_written, ignored_methods).digest()


def differ(stored: str | None, present: str | None) -> bool:
    """Whether two fingerprints prove a change. Equal ones do not prove that there was none."""
    is_comparable = (stored or "").startswith(_SCHEME) == (present or "").startswith(_SCHEME)
    return is_comparable and stored != present


def data_fingerprint(*values: object) -> str:
    """Of tuples, arrays and text. Saved runs hold it, so its recipe must stay as it is."""

    def labels(value: object) -> Iterator[bytes]:
        if isinstance(value, tuple):
            yield repr(getattr(value, "_fields", len(value))).encode()
            yield from (label for item in value for label in labels(item))
        else:
            yield _array_label(value) if isinstance(value, np.ndarray) else repr(value).encode()

    return _hashed(labels(values))


def _hashed(labels: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for label in labels:
        digest.update(label if isinstance(label, bytes) else label.encode(errors="replace"))
        digest.update(b"\0")
    return digest.hexdigest()[:24]


def _array_label(array: np.ndarray[Any, Any]) -> bytes:
    return repr((array.dtype, array.shape)).encode() + array.tobytes()


def names_in(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that the code mentions, also in its inner functions."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return sum(inner, code.co_names)


def variables_of(function: FunctionType) -> dict[str, object]:
    """The globals and enclosed variables that a function may read."""
    scope = function.__globals__
    found = {name: scope[name] for name in names_in(function.__code__) if name in scope}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It is not assigned yet.
            found[name] = cell.cell_contents
    return found


class CodeWalk:
    """Visits all that compiled code is made from."""

    def __init__(self, values: tuple[object, ...]) -> None:
        self.values = values
        self.functions: list[FunctionType] = []
        """Those outside libraries, once `digest` has run."""

    def digest(self) -> str:
        return _hashed(self._labels())

    def _labels(self) -> Iterator[str | bytes]:
        waiting: list[object] = [self.values]
        seen: dict[int, tuple[int, object]] = {}  # It keeps the values, so that no id is reused.
        while waiting:
            value = waiting.pop()
            if type(value) in _PLAIN or isinstance(value, np.number):
                yield repr(value)
            elif id(value) in seen:
                yield f"as {seen[id(value)][0]}"
            else:
                if not isinstance(value, tuple | frozenset | CodeType | np.dtype):
                    seen[id(value)] = len(seen), value
                label, held = self.describe(value)
                yield label
                waiting += held

    def follows(self, module: str) -> bool:
        package = module.partition(".")[0]
        return package not in sys.stdlib_module_names | {"llvmlite", "numba", "numpy", "scipy"}

    def describe(self, value: Any) -> Description:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return _array_label(value), ()
        if isinstance(value, tuple | list):
            return repr(getattr(value, "_fields", len(value))), value
        if isinstance(value, dict):
            return f"dict of {len(value)}", value.items()
        if isinstance(value, set | frozenset):
            return repr(sorted(map(without_address, value))), ()
        if isinstance(value, CodeType):
            label = (value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable)
            return repr(label), value.co_consts
        if isinstance(value, ModuleType):
            return value.__name__, ()
        if not isinstance(value, FunctionType | type):
            return self.describe_object(value)
        if not self.follows(value.__module__ or ""):
            return value.__qualname__, ()
        if isinstance(value, type):
            return value.__qualname__, (*value.__bases__, *self.members(value))
        self.functions.append(value)
        held = value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)
        return value.__qualname__, (*held, *self.variables(value))

    def describe_object(self, value: Any) -> Description:
        if isinstance(wrapped := getattr(value, "py_func", None), FunctionType):
            return repr(getattr(value, "targetoptions", "")), (wrapped,)
        return without_address(value), ()

    def members(self, kind: type) -> Iterator[tuple[str, object]]:
        """Without those that Python and its libraries add to a class."""
        for name, member in vars(kind).items():
            is_method = isinstance(member, FunctionType) and not name.startswith("__annotate")
            if is_method or not name.startswith("__"):
                yield name, member

    def variables(self, function: FunctionType) -> Iterator[tuple[str, object]]:
        """What it reads, and what it may read of its own modules."""
        names = names_in(function.__code__)
        waiting, opened = list(variables_of(function).items()), set()
        while waiting:
            yield (entry := waiting.pop())
            module = entry[1]
            is_new = isinstance(module, ModuleType) and module not in opened
            if is_new and self.follows(vars(module)["__name__"]):
                opened.add(module)
                waiting += [(name, vars(module)[name]) for name in names if name in vars(module)]


class _TaskWalk(CodeWalk):
    """Also looks into objects, and skips the variables that the task itself changes."""

    def __init__(
        self, values: tuple[object, ...], written: set[str], ignored_methods: Sequence[object]
    ) -> None:
        super().__init__(values)
        self._ignored = set(map(id, ignored_methods))
        self.written, self.found_written = written, set[str]()

    @cached_property
    def _own_packages(self) -> set[str]:
        modules = (getattr(value, "__module__", None) or "" for value in self.values)
        return {name.partition(".")[0] for name in modules}

    def follows(self, module: str) -> bool:
        package = module.partition(".")[0]
        if package == "evo" or not super().follows(module):
            return False
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        is_installed = file.startswith(tuple(map(sysconfig.get_path, ("purelib", "platlib"))))
        return package in self._own_packages or not is_installed

    def describe(self, value: Any) -> Description:
        if isinstance(value, list) and all(type(item) in _PLAIN for item in value):
            return repr(value), ()  # much faster for a long list of data
        if isinstance(value, FunctionType) and self.follows(value.__module__ or ""):
            self.found_written.update(_written_by(value.__code__))
        return super().describe(value)

    def describe_object(self, value: Any) -> Description:
        kind = type(value)
        if isinstance(value, MethodType):
            return "method", (value.__func__, value.__self__)
        if isinstance(value, property):
            return "property", (value.fget,)
        if isinstance(value, cached_property):
            return "property", (value.func,)
        if isinstance(value, _RESTLESS):
            return kind.__name__, ()
        with suppress(Exception):  # Objects refuse to be looked into in every way.
            if hasattr(value, "__wrapped__"):  # by a cache, a compiler or a static method
                return kind.__name__, (value.__wrapped__,)
            if self.follows(kind.__module__) and hasattr(value, "__dict__"):
                return "object", (kind, *self._steady(vars(value).items(), "self.", "."))
            pickled = value.__reduce_ex__(4)
            if isinstance(pickled, str):
                return pickled, ()
            return kind.__name__, [[*p] if isinstance(p, Iterator) else p for p in pickled]
        return kind.__name__, ()

    def members(self, kind: type) -> Iterator[tuple[str, object]]:
        kept = (entry for entry in super().members(kind) if id(entry[1]) not in self._ignored)
        return self._steady(kept, ".")

    def variables(self, function: FunctionType) -> Iterator[tuple[str, object]]:
        return self._steady(super().variables(function), "", ".")

    def _steady(
        self, entries: Iterable[tuple[str, object]], *prefixes: str
    ) -> Iterator[tuple[str, object]]:
        for name, value in entries:
            if callable(value) or self.written.isdisjoint(prefix + name for prefix in prefixes):
                yield name, value


def _written_by(code: CodeType) -> Iterator[str]:
    """The logs, counters and caches that the code fills: `name`, `.name` or `self.name`."""
    if code.co_name in ("__init__", "__post_init__"):
        return
    latest: dict[object, str] = {}  # for each place in the source, the chain that begins there
    previous = ""
    for instruction in dis.get_instructions(code):
        operation, name, at = instruction.opname, instruction.argval, instruction.positions
        place = at and (at.lineno, at.col_offset)
        if operation in ("STORE_GLOBAL", "STORE_DEREF"):
            yield name
        elif operation == "STORE_ATTR":
            yield f".{name}" if place in latest else f"self.{name}"
        elif operation in ("STORE_SUBSCR", "DELETE_SUBSCR") and place in latest:
            yield latest[place]
        elif operation == "LOAD_ATTR" and name in _MUTATORS:
            yield previous
        elif operation in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR"):
            previous = latest[place] = "." * (operation == "LOAD_ATTR") + name
            continue
        previous = ""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _written_by(constant)


def without_address(value: object) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
