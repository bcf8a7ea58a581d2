"""Numba's hundred lines about a mistake in a game, as the user's line and the remedy."""

import dis
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from evo.engine.checks.guards import NO_RESULT, NO_VERDICT, unguarded
from evo.engine.checks.validation import ROLES
from evo.errors import InputError, unknown
from evo.game import RULES, Game
from evo.support.fingerprint import CodeWalk, variables_of
from evo.support.user_code import quoted_line

_ENGINE = Path(__file__).resolve().parents[1]
_LIBRARIES = [Path(file).resolve().parent for file in (numba.__file__, np.__file__)]
_OWN = [_ENGINE, _ENGINE.with_name("game.py"), _ENGINE.with_name("compiling")]
_NOT_USERS = tuple(map(str, _LIBRARIES + _OWN))
_NO_ALLOCATION = (
    "A game's rules cannot allocate: no new arrays, lists or dicts, no f-strings or prange, and no "
    "arithmetic on whole arrays or copies between slices. Use a plain loop over the entries, and "
    "keep scratch space in an array field."
)
_REMEDIES = {
    "NRT required|NRT is not enabled|Only accept returning of array": _NO_ALLOCATION,
    r"(?:setitem|Cannot modify).*readonly": (
        "Tables and global arrays are read-only, since all episodes share them. Use a field."
    ),
    r"[gs]etitem\([^\n]*\), (?:\w*Tuple.)?float": "An index must be a whole number. Use int(...).",
    r"\(<built-in function (?:eq|ne|lt|le|gt|ge)>\) found for signature": (
        "These cannot be compared. Check the order of the parameters, and use IntEnum for Enum."
    ),
    "IndexError: tuple index out of range": "The tuple has no such entry.",
}


def quoted_rule(game: Game, name: str) -> str:
    code = unguarded(game, name).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name}"


def is_users(file: str) -> bool:
    return not str(Path(file).resolve()).startswith(_NOT_USERS)


@contextmanager
def explaining_compile_errors(game: Game) -> Iterator[None]:
    try:
        yield
    except (NumbaError, UnsupportedBytecodeError, KeyError) as error:
        if not game.checked:
            raise
        raise InputError(_about_a_name(game, error) or _about_a_line(game, error)) from None


def _report(error: Exception) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", str(error))


def _about_a_name(game: Game, error: Exception) -> str | None:
    """Numba gives no line for an unknown field or global."""
    found = re.search(r"(?:Untyped global name|NameError: name|^)'? ?'(\w+)'", _report(error))
    if not found:
        return None
    name, is_field = found[1], isinstance(error, KeyError)
    operations = ("LOAD_ATTR", "STORE_ATTR") if is_field else ("LOAD_GLOBAL", "LOAD_DEREF")
    walk = CodeWalk(tuple(getattr(game, rule) for rule in RULES))
    walk.digest()
    for function in (own for own in walk.functions if is_users(own.__code__.co_filename)):
        for use in dis.get_instructions(function):
            if use.opname in operations and use.argval == name and use.positions:
                line = quoted_line(function.__code__.co_filename, use.positions.lineno or 0)
                if is_field:
                    remedy = unknown("field", name, game.state_dtype.names or ())
                    return f"{line} {remedy} A new one goes into the game's fields."
                return f"{line} {_about_global(name, variables_of(function).get(name))}"
    return None


def _about_a_line(game: Game, error: Exception) -> str:
    report = _report(error)
    if NO_VERDICT in report:
        return f"{quoted_rule(game, 'step')} {NO_VERDICT}. Add rewards to state.score."
    for rule in (rule for rule, duty in NO_RESULT.items() if duty in report):
        return f"{quoted_rule(game, rule)} {NO_RESULT[rule]}."
    # Numba tells of the innermost call first.
    for found in re.finditer(r'(?:File "|" at )(.+?)(?:", line | \()(\d+)', report):
        if is_users(found[1]):
            remedies = (words for sign, words in _REMEDIES.items() if re.search(sign, report))
            remedy = next(remedies, f"Numba cannot compile this: {_cause(report[: found.start()])}")
            line = quoted_line(found[1], int(found[2]))
            return f"{line} {_about_the_action(game, line)}{remedy}"
    for rule in re.findall(r"def guarded_(\w+)", report):
        return f"{quoted_rule(game, rule)} must be {ROLES[rule]}."
    return f"Numba cannot compile {game.name}: {_cause(report)}"


def _about_the_action(game: Game, line: str) -> str:
    """If the line uses it."""
    for name in unguarded(game, "step").__code__.co_varnames[2:3]:
        if re.search(rf"`.*\b{name}\b", line):
            kind = "an array with a value for each" if game.control_count else "the index of one"
            own = f"{name}[seat]" if game.simultaneous else name
            return f"In this game, {own} is {kind} of the actions. "
    return ""


def _about_global(name: str, value: object) -> str:
    if value is None:
        return f"The name {name!r} is not defined."
    if callable(value) and hasattr(value, "__code__"):
        return f"Put @evo.compiled above the function {name}."
    return (
        f"Compiled rules cannot read {name}, which is a {type(value).__name__}. "
        "Use numbers, tuples, named tuples or NumPy arrays."
    )


def _cause(report: str) -> str:
    """The innermost complaint, without the long name of the state's type."""
    innermost = re.split(r"Failed in \w+ mode pipeline.*|specific error:", report)[-1]
    innermost = re.split(r"There are \d+ candidate|During:", innermost)[0]
    plain = re.sub(r"Record\(.*?;(?:True|False)\)", "state", " ".join(innermost.split()))
    return plain[:300]
