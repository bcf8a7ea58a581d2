"""The engine's own copy of a user's game, as the game is at this moment.

Numba compiles a function once and freezes the globals that it reads, so in a notebook it would
run old rules after an edit. Copies are new to it, and can be compiled with checks.
"""

import dis
import random
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from enum import Enum
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import is_jitted
from numba.np.ufunc.dufunc import DUFunc

from evo.compiling.marks import COMPILED
from evo.engine.checks.guards import guarded_rules
from evo.engine.checks.passes import GUARDING
from evo.engine.checks.validation import validate
from evo.engine.simultaneous import in_turns
from evo.errors import InputError
from evo.game import ENGINE_FIELDS, RULES, Game, Tables, compiled
from evo.support.fingerprint import CodeWalk, names_in, variables_of
from evo.support.user_code import quoted_line

_DEFAULTS = {field.name: field.default for field in fields(Game)}
_TRANSPARENT = (int, float, complex, str, bytes, type(None), np.generic, np.dtype, Enum)
_GAMES: dict[str, Game] = {}


def checked_copy(game: Game) -> Game:
    """Equal games get one copy, and so share their kernels. It has no tables, text or `draw`."""
    validate(game)
    game = replace(game, draw=None, meanings={})
    game = in_turns(game) if game.simultaneous else game
    copier = _Copier(as_python=False)
    rules = copier.rules_of(game)
    others = [getattr(game, name) for name in _DEFAULTS if name not in (*RULES, "tables")]
    # What cannot be looked into may have changed, so such a game is compiled every time.
    nonce = uuid.uuid4().hex if copier.met_opaque else ""
    places = [(copy.__code__.co_filename, [*copy.__code__.co_lines()]) for copy in copier.functions]
    declared = [str(signatures) for _, signatures in copier.declared]
    digest = CodeWalk((rules, repr(others), places, nonce, declared)).digest()
    if digest not in _GAMES:
        for copy in copier.functions:
            copy.__qualname__ += f"_{digest}"  # The linker would confuse it with other versions.
            if hasattr(copy, COMPILED):
                compiled(copy)
        for dispatcher, signatures in copier.declared:
            for signature in signatures:
                dispatcher.compile(signature)
            dispatcher.disable_compile()
        has_luck = copier.met_opaque or any(map(_reads_luck, copier.functions))
        guarded = guarded_rules(game, rules)
        _GAMES[digest] = replace(game, **guarded, tables=(), checked=True, has_luck=has_luck)
    return _GAMES[digest]


def _reads_luck(function: FunctionType) -> bool:
    code = function.__code__
    return any(name in (*names_in(code), *code.co_consts) for name in ENGINE_FIELDS)


def python_copy(game: Game) -> dict[str, Callable[..., Any]]:
    """The rules by name, calling no compiled helper."""
    copier = _Copier(as_python=True)
    return {name: copier.copy(getattr(game, name), ()) for name in RULES}


def read_only(tables: Tables) -> Tables:
    if isinstance(tables, tuple):
        return getattr(tables, "_make", tuple)(map(read_only, tables))
    if isinstance(tables, np.ndarray) and not tables.dtype.hasobject:
        tables = tables.copy()
        tables.flags.writeable = False
    elif not isinstance(tables, _TRANSPARENT):
        raise InputError(
            f"A game's tables are a tuple of NumPy arrays and numbers, "
            f"and cannot hold a {type(tables).__name__}."
        )
    return tables


class _Copier:
    def __init__(self, *, as_python: bool) -> None:
        self.as_python, self.met_opaque = as_python, False
        self.functions: list[FunctionType] = []
        self.declared: list[tuple[Any, list[Any]]] = []
        """The copies of helpers with fixed signatures, each after those that it calls."""
        self._copies: dict[object, Any] = {}

    def rules_of(self, game: Game) -> dict[str, Any]:
        given = (name for name in RULES if getattr(game, name) is not _DEFAULTS[name])
        return {name: self.copy(getattr(game, name), ()) for name in given}

    def copy(self, value: Any, names: tuple[str, ...]) -> Any:
        """`names` are the attributes that matter, should the value be a module."""
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(self.copy(item, names) for item in value)
        if isinstance(value, np.ndarray):
            return value.copy()
        if isinstance(value, ModuleType):
            return value if _is_library(value.__name__) else self._module(value, names)
        if isinstance(value, FunctionType) and (hasattr(value, COMPILED) or _is_jitable(value)):
            return self._function(value, None)
        if is_jitted(value) or isinstance(value, DUFunc):
            return self._function(value.__wrapped__, value)
        is_data_class = isinstance(value, type) and issubclass(value, Enum | tuple)
        module = getattr(value, "__module__", None) or type(value).__module__
        is_known = isinstance(value, _TRANSPARENT) or is_data_class or _is_library(module)
        self.met_opaque |= not (is_known or module.startswith("evo."))
        self.met_opaque |= module.startswith("numba.") and not isinstance(value, numba.types.Type)
        return value

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        if (module, names) not in self._copies:
            copy = self._copies[module, names] = ModuleType(f"{module.__name__}_as_it_was")
            for name in names:
                with suppress(AttributeError):
                    setattr(copy, name, self.copy(getattr(module, name), names))
        found: ModuleType = self._copies[module, names]
        return found

    def _function(self, function: FunctionType, wrapper: Any) -> Any:
        """`wrapper` is what one of Numba's decorators made of it."""
        key = function, id(wrapper)
        if key in self._copies:
            return self._copies[key]
        code, variables = function.__code__, variables_of(function)
        _refuse_other_generators(function, variables)
        cells = {name: CellType() for name in code.co_freevars}
        # Numba imports a function's module when it reads a kernel from disk.
        scope: dict[str, Any] = {"__name__": __name__}
        copy = FunctionType(code, scope, None, function.__defaults__, tuple(cells.values()))
        self.functions.append(copy)
        if wrapper is None or self.as_python:
            vars(copy)[COMPILED] = getattr(function, COMPILED, {}) | GUARDING
            self._copies[key] = copy
        else:
            self._copies[key] = numba.njit(copy, **_options_of(wrapper) | GUARDING)
        for name, value in variables.items():
            if name in cells:
                cells[name].cell_contents = self.copy(value, names_in(code))
            else:
                scope[name] = self.copy(value, names_in(code))
        if wrapper is not None and (signatures := _signatures_of(wrapper)):
            self.declared.append((self._copies[key], signatures))
        return self._copies[key]


def _options_of(wrapper: Any) -> dict[str, Any]:
    if isinstance(wrapper, DUFunc):
        return {"error_model": "numpy"}
    options = {name: value for name, value in wrapper.targetoptions.items() if name != "nopython"}
    return options | {"locals": wrapper.locals}


def _signatures_of(wrapper: Any) -> list[Any]:
    if isinstance(wrapper, DUFunc):
        return list(wrapper._dispatcher.overloads) if wrapper._frozen else []
    return [] if wrapper._can_compile else list(wrapper.nopython_signatures)


def _is_library(module: str) -> bool:
    return not CodeWalk(()).follows(module)


def _is_jitable(function: FunctionType) -> bool:
    """Whether it is marked with Numba's `register_jitable`."""
    if _is_library(function.__module__ or ""):
        return False
    cpu_target.typing_context.refresh()
    try:
        templates = cpu_target.typing_context.resolve_value_type(function).templates
    except ValueError, AttributeError:
        return False
    return any(
        getattr(getattr(own, "_overload_func", None), "__name__", "") == "ov_wrap"
        for own in templates
    )


def _refuse_other_generators(function: FunctionType, variables: dict[str, object]) -> None:
    """Numba's generators belong to a thread, so a score would depend on more than its seed."""
    value: object = None
    for instruction in dis.get_instructions(function):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = variables.get(instruction.argval)
        elif instruction.opname == "LOAD_ATTR" and isinstance(value, ModuleType):
            value = getattr(value, instruction.argval, None)
        else:
            value = None
        if isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState):
            line = instruction.positions and instruction.positions.lineno
            raise InputError(
                f"{quoted_line(function.__code__.co_filename, line or 0)} These random numbers do "
                "not follow the episode's seed. Use evo.uniform(state) or evo.below(state, n)."
            )
