"""Which columns of a score file hold the scores, the methods and the ids."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evo.errors import InputError, unknown
from evo.tables.margins import key_of
from evo.tables.numbers import OUTCOMES, is_number
from evo.tables.sheet import Sheet

SCORES = ("score", "reward", "return", "fitness", "result", "value")
RUNS, EPISODES = {"seed", "run"}, {"episode", "game"}
_IDS = RUNS | EPISODES | {"id", "trial", "fold", "instance", "dataset", "task", "problem"}
_IDS |= {"replicate", "repetition", "rep", "subject"}
_POSITIONS = {"", "index", "row", "no", "nr", "unnamed0"}
_METHODS = {"method", "algorithm", "algo", "agent", "player", "model", "policy", "optimizer"}
_METHODS |= {"solver", "name", "group", "variant", "condition"}
_SAMPLE = 1000


class Roles(NamedTuple):
    """Column names that the user has given."""

    column: str | None = None
    by: str | None = None
    ids: Sequence[str] = ()


class Layout(NamedTuple):
    ids: list[int]
    method: int | None
    scores: list[int]


def stem(name: str) -> str:
    return key_of(name).removesuffix("s")


def find_layout(sheet: Sheet, roles: Roles, *, alone: bool) -> Layout:
    """Only a file that is `alone` may have a column for each method, or methods to be guessed."""
    if len(sheet.names) == 1 and roles == Roles():
        return Layout([], None, [0])
    _check_names(sheet)
    score, method = (name and _named(sheet, name) for name in (roles.column, roles.by))
    ids = [_named(sheet, name) for name in roles.ids]
    free = {i: stem(name) for i, name in enumerate(sheet.names) if i not in (score, method, *ids)}
    ids = ids or _id_columns(sheet, list(free))
    free = {i: key for i, key in free.items() if i not in ids and key not in _POSITIONS}
    if not isinstance(method, int):
        named = (i for i, key in free.items() if key in _METHODS)
        method = next((i for i in named if _repeats(sheet, i) or not _is_numeric(sheet, i)), None)
    numeric = [index for index in free if index != method and _is_numeric(sheet, index)]
    if not isinstance(score, int):
        score = next((i for word in SCORES for i in numeric if free[i] == word), None)
    if score is None and len(numeric) > 1 and alone and method is None:
        return Layout(ids, None, numeric)
    if score is None and len(numeric) != 1:
        raise InputError(f"{sheet.path}: name the scores with --column, one of {sheet.names}.")
    score = numeric[0] if score is None else score
    if method is None and alone:
        groupings = [index for index in free if index != score and _repeats(sheet, index)]
        if len(groupings) != 1:
            raise InputError(f"{sheet.path}: name the methods with --by, one of {sheet.names}.")
        method = groupings[0]
    return Layout(ids, method, [score])


def _check_names(sheet: Sheet) -> None:
    if not any(sheet.names):
        raise InputError(f"{sheet.path} has {len(sheet.names)} columns and no header. Add one.")
    for index, name in enumerate(sheet.names):
        if index and not name:
            row = next(row for row, cell in enumerate(sheet.columns[index]) if cell)
            raise sheet.fault(
                row, index, "it has a value and no name. Is a decimal comma unquoted?"
            )


def _named(sheet: Sheet, name: str) -> int:
    stems = list(map(stem, sheet.names))
    if stem(name) not in stems:
        raise unknown(f"column of {sheet.path}:", name, sheet.names)
    return stems.index(stem(name))


def _id_columns(sheet: Sheet, candidates: list[int]) -> list[int]:
    """Those named as ids; else the likes of run_id; else a first column that counts or labels."""
    if exact := [index for index in candidates if stem(sheet.names[index]) in _IDS]:
        return exact
    if loose := [index for index in candidates if _sounds_like_id(sheet.names[index])]:
        return loose
    cells, key = sheet.columns[0], stem(sheet.names[0])
    if 0 not in candidates or key in {*_POSITIONS, *_METHODS, *SCORES}:
        return []
    counts = len(candidates) > 2 and cells[0] in ("0", "1") and len(cells) > 2
    counts = counts and all(cell == str(n) for n, cell in enumerate(cells, int(cells[0])))
    return [0] if counts or (not _is_numeric(sheet, 0) and len(set(cells)) == len(cells)) else []


def _sounds_like_id(name: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()) or [""]
    is_numbering = words[-1] in ("index", "idx", "number", "no", "nr", "value")
    return words[-1] in ("seed", "id") or (words[0] in _IDS and is_numbering)


def _is_numeric(sheet: Sheet, column: int) -> bool:
    return any(is_number(c) or c.casefold() in OUTCOMES for c in sheet.columns[column][:_SAMPLE])


def _repeats(sheet: Sheet, column: int) -> bool:
    cells = sheet.columns[column]
    return 2 * len(set(cells)) <= len(cells)
