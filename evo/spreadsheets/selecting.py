"""Choose a sheet's rows, as --where does."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evo.errors import InputError, unknown
from evo.spreadsheets.sheet import Sheet


def conditions_in(where: Any) -> list[tuple[str, str]]:
    """From COLUMN=VALUE texts, or a mapping to a value or several."""
    if isinstance(where, Mapping):
        return [(str(name), value) for name, own in where.items() for value in as_texts(own)]
    parts = [text.partition("=") for text in as_texts(where)]
    for name in (name for name, equals, _ in parts if not equals):
        raise InputError(f"Write --where {name!r} as COLUMN=VALUE.")
    return [(name.strip(), value) for name, _, value in parts]


def selected(
    sheet: Sheet, conditions: Sequence[tuple[str, str]], column_named: Callable[[Sheet, str], int]
) -> Sheet:
    """The rows that have, in each named column, one of the values that are given for it."""
    wanted: dict[int, list[str]] = {}
    for name, value in conditions:
        wanted.setdefault(column_named(sheet, name), []).append(value)
    for column, values in wanted.items():
        cells = sheet.columns[column]
        present = {cell: _plain(cell) for cell in dict.fromkeys(cells)}
        for value in values:
            if _plain(value) not in present.values():
                raise unknown(f"{sheet.names[column]} in {sheet.path}:", value, present)
        kept = set(map(_plain, values))
        sheet = sheet.only([row for row, cell in enumerate(cells) if present[cell] in kept])
    return sheet


def _plain(cell: str) -> str:
    try:
        return repr(float(cell.replace(",", ".")))
    except ValueError:
        return cell.strip().casefold()


def as_texts(values: Any) -> tuple[str, ...]:
    if isinstance(values, list | tuple | set):
        return tuple(map(str, values))
    return () if values is None else (str(values),)
