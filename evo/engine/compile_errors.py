"""Numba's hundred lines about a mistake in a game, as the user's line and the remedy."""

import linecache
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numba
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from evo.engine.guards import NO_VERDICT, unguarded
from evo.errors import InputError, unknown
from evo.fingerprint import CodeWalk, variables_of
from evo.game import RULES, Game

_LIBRARIES = tuple(str(Path(file).parent) for file in (numba.__file__, Path(__file__).parent))
_NO_ALLOCATION = (
    "A game's rules cannot allocate: no new arrays, lists, dicts or text, and no arithmetic on "
    "whole arrays. Loop over the entries, and keep scratch space in an array field."
)
_REMEDIES = {
    "NRT required|NRT is not enabled": _NO_ALLOCATION,
    r"(?:setitem|Cannot modify).*readonly": (
        "Tables and global arrays are read-only, since all episodes share them. Use a field."
    ),
    r"[gs]etitem\([^\n]*\), (?:\w*Tuple.)?float": "An index must be a whole number. Use int(...).",
    "IndexError: tuple index out of range": "The tuple has no such entry.",
}


def quoted_line(file: str, line: int) -> str:
    linecache.checkcache(file)
    source = linecache.getline(file, line).strip()
    return f"{file}, line {line}" + (f": `{source}`." if source else ".")


def quoted_rule(game: Game, name: str) -> str:
    code = unguarded(game, name).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name}"


def is_users(file: str) -> bool:
    return not file.startswith(_LIBRARIES) or "tasks" in Path(file).parts[-4:]


@contextmanager
def explaining_compile_errors(game: Game) -> Iterator[None]:
    try:
        yield
    except (NumbaError, UnsupportedBytecodeError) as error:
        if not game.checked:
            raise
        raise InputError(_explained(game, re.sub(r"\x1b\[[\d;]*m", "", str(error)))) from None


def _explained(game: Game, report: str) -> str:
    if NO_VERDICT in report:
        return f"{quoted_rule(game, 'step')} {NO_VERDICT}. Add rewards to state.score."
    # Numba tells of the innermost call first.
    for found in re.finditer(r'File "(.+?)", line (\d+)| at (\S.*?) \((\d+)\)', report):
        file, line = found[1] or found[3], int(found[2] or found[4])
        file = file if file.startswith("<") else str(Path(file).resolve())
        if is_users(file):
            return f"{quoted_line(file, line)} {_remedy(game, report, found.start())}"
    for name in RULES:
        if f"guarded_{name}" in report or f"<function {name}" in report:
            return f"{quoted_rule(game, name)} does not fit its role. {_remedy(game, report, None)}"
    return f"{game.name} does not compile. {_remedy(game, report, None)}"


def _remedy(game: Game, report: str, end: int | None) -> str:
    if found := re.search(r"Untyped global name '(\w+)'", report):
        walk = CodeWalk(tuple(getattr(game, name) for name in RULES))
        walk.digest()
        values = (variables_of(function).get(found[1]) for function in walk.functions)
        return _about_global(found[1], next((v for v in values if v is not None), None))
    field = r"(?:Unknown attribute|Field|Cannot resolve setattr: \(Record.*\)\.) ?'?(\w+)"
    if (found := re.search(field, report)) and "Record(" in report:
        error = unknown("field", found[1], game.state_dtype.names or ())
        return f"{error} A new one goes into the game's fields."
    for pattern, remedy in _REMEDIES.items():
        if re.search(pattern, report):
            return remedy
    return f"Numba cannot compile this: {_cause(report[:end])}"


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
