"""Lineups as text, and files of them."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

import numpy as np

from evo.errors import InputError
from evo.spreadsheets.formats import read_rows
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.numbers import is_number
from evo.spreadsheets.selecting import selected
from evo.spreadsheets.sheet import Sheet, sheet_of_rows
from evo.support.arrays import Ints
from evo.support.records import Record
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.rosters.columns import column_named
from evo.tasks.battler.rosters.units import WIDEST_BOARD, Roster

MAX_OPPONENTS, MAX_LOG_ROWS = 10_000, 500_000
_GOLDEN = (5**0.5 - 1) / 2


class Mixture(Record):
    """Lineups, and how often each is played."""

    lineups: tuple[Lineup, ...]
    weights: tuple[float, ...]

    @staticmethod
    def even(lineups: Sequence[Lineup]) -> Mixture:
        return Mixture(lineups=tuple(lineups), weights=(1 / len(lineups),) * len(lineups))

    @property
    def played(self) -> list[Lineup]:
        return [lineup for lineup, weight in zip(self.lineups, self.weights, strict=True) if weight]

    @property
    def pruned(self) -> Mixture:
        return Mixture(lineups=tuple(self.played), weights=tuple(filter(None, self.weights)))

    def draw(self, seeds: Ints) -> Ints:
        """A lineup's index for each seed. Consecutive seeds meet each in due proportion."""
        ends = np.cumsum(self.weights)
        return np.asarray(ends.searchsorted(seeds * _GOLDEN % 1 * ends[-1], "right"), np.int64)


def split_names(text: str) -> list[str]:
    """At commas. A name with a comma is quoted, as in CSV."""
    line = " ".join(normalize("NFC", text).split())  # as in a table
    try:
        cells = next(csv.reader([line], skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"Cannot read the names {text[:40]!r}: {error}.") from None
    return [cell.strip() for cell in cells if cell.strip()]


def join_names(names: Iterable[str]) -> str:
    quoted = ('"' + n.replace('"', '""') + '"' if re.search('[,"]', n) else n for n in names)
    return ", ".join(quoted)


def parse_lineup(names: str | Sequence[str], roster: Roster) -> Lineup:
    if isinstance(names, str):
        listed = re.sub(r"[;|]", ",", names) if "," not in names else names
        names = [names] if roster.knows(names) else split_names(listed)
    if not 1 <= len(names) <= WIDEST_BOARD:
        raise InputError(f"A lineup has 1 to {WIDEST_BOARD} units, not {len(names)}.")
    for pair in map(", ".join, pairwise(names)):
        if roster.knows(pair) and not all(map(roster.knows, names)):
            raise InputError(f'The name {pair!r} has a comma. Put it in double quotes: "{pair}".')
    return tuple(roster.find(name) for name in names)


def read_lineups(
    path: str | Path, roster: Roster, conditions: Sequence[tuple[str, str]] = ()
) -> Mixture:
    """A row for each: in columns "unit 1" and so on, in one such as "board", or with no header."""
    lines = read_rows(Path(path), MAX_LOG_ROWS)
    rows = [row for cells in lines.cells if (row := [cell for cell in cells if cell.strip()])]
    headings = (cell for row in rows[:20] for cell in row if not roster.knows(cell))
    if not (any(map(_is_lineup_column, headings)) or conditions):
        _check_count(len(rows), path)
        return Mixture.even(
            [_parsed(row, roster, f"{path}, lineup {n}") for n, row in enumerate(rows, 1)]
        )
    sheet = sheet_of_rows(lines, Path(path), _is_lineup_column, is_data=roster.knows)
    sheet = selected(sheet, conditions, column_named)
    places = _places(sheet)
    sheet = sheet.only(
        n
        for n, cells in enumerate(zip(*map(sheet.columns.__getitem__, places), strict=True))
        if any(cells)
    )
    _check_count(len(sheet.row_numbers), path)
    keys, columns = list(map(key_of, sheet.names)), [sheet.columns[index] for index in places]
    lineups = [
        _parsed(list(filter(None, cells)), roster, f"{path}, row {number}")
        for number, *cells in zip(sheet.row_numbers, *columns, strict=True)
    ]
    if "weight" not in keys:
        return Mixture.even(lineups)
    weights = sheet.numbers(keys.index("weight"))
    if not np.nan_to_num(weights).any():
        return Mixture.even(lineups)
    for index in np.flatnonzero(~(weights >= 0)).tolist():
        raise sheet.fault(index, keys.index("weight"), "it needs a weight of 0 or more.")
    if sum(weights.tolist()) == np.inf:
        raise InputError(f"{path} has weights that are too large to add up.")
    played = [lineup for lineup, weight in zip(lineups, weights, strict=True) if weight]
    return Mixture(lineups=tuple(played), weights=tuple(weights[weights > 0] / weights.sum()))


def _places(sheet: Sheet) -> list[int]:
    """The columns with names. A column's number is its place in the lineup, wherever it stands."""
    named = {
        index: re.sub(r"\D", "", name)
        for index, name in enumerate(sheet.names)
        if _is_lineup_column(name) and not any(map(is_number, sheet.columns[index][:20]))
    }
    numbered = sorted((i for i in named if named[i]), key=lambda index: int(named[index]))
    if not named or (not numbered and len(named) > 1):
        raise InputError(
            f"{sheet.path} needs one column named lineup or board, or columns unit 1 and so on."
        )
    # Unquoted names run on past the last heading.
    return (numbered or list(named)) + [i for i, name in enumerate(sheet.names) if i and not name]


def _check_count(count: int, path: str | Path) -> None:
    if not count:
        raise InputError(f"{path} has no lineups.")
    if count > MAX_OPPONENTS:
        raise InputError(f"{path} has over {MAX_OPPONENTS:,} lineups. Choose some with --where.")


def _is_lineup_column(name: str) -> bool:
    pattern = r"(unit|slot|minion)\d+|units|minions|lineup|(final)?board|team|comp(osition)?|army"
    return bool(re.fullmatch(pattern, key_of(name)))


def _parsed(cells: list[str], roster: Roster, place: str) -> Lineup:
    try:
        return parse_lineup(cells[0] if len(cells) == 1 else cells, roster)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
