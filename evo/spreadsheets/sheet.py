"""A table with its header found, whose errors name the row and the column."""

import gc
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from pathlib import Path

import numpy as np

from evo.errors import InputError
from evo.spreadsheets.cells import TypedNumber
from evo.spreadsheets.formats import MAX_ROWS, Rows, read_rows
from evo.spreadsheets.margins import Row, is_header, summary_rows, title_rows
from evo.spreadsheets.numbers import MISSING, decimal_mark, is_number, parse, parse_plain
from evo.spreadsheets.readers.delimited import SAMPLE_ROWS
from evo.support.arrays import Floats


@dataclass(frozen=True)
class Sheet:
    path: Path
    names: list[str]
    columns: list[tuple[str, ...]]
    row_numbers: Sequence[int]
    column_numbers: Sequence[int]
    """Both as a spreadsheet shows them, from 1."""
    delimiter: str
    notes: list[str]

    def fault(self, row: int, column: int, problem: str) -> InputError:
        name = self.names[column] or column + 1
        return InputError(f"{self.path}, row {self.row_numbers[row]}, column {name}: {problem}")

    def only(self, rows: Iterable[int]) -> Sheet:
        """With these rows alone, by their indices. They keep their numbers."""
        kept = list(rows)
        return replace(
            self,
            columns=[tuple(map(cells.__getitem__, kept)) for cells in self.columns],
            row_numbers=[self.row_numbers[row] for row in kept],
        )

    def numbers(
        self, column: int, words: Mapping[str, float] | None = None, beside: Sequence[int] = ()
    ) -> Floats:
        """NaN stands for an empty cell. `words` gives values to texts such as "yes".

        The columns `beside` settle the decimal mark where this one's own cells do not.
        """
        cells = self.columns[column]
        mark = decimal_mark(cells, [self.columns[other] for other in beside], self.delimiter)
        known = {**dict.fromkeys(MISSING, np.nan), **(words or {})}
        is_word = np.fromiter(map(known.__contains__, map(str.casefold, cells)), bool, len(cells))
        if not is_word.any() and (plain := parse_plain(cells, mark)) is not None:
            return plain
        values = np.empty(len(cells))
        values[is_word] = [known[text.casefold()] for text in compress(cells, is_word.tolist())]
        rows = np.flatnonzero(~is_word).tolist()
        plain = parse_plain([cells[row] for row in rows], mark)
        values[rows] = [self._number(row, column, mark) for row in rows] if plain is None else plain
        return values

    def _number(self, row: int, column: int, mark: str | None) -> float:
        text = self.columns[column][row]
        if isinstance(text, TypedNumber):
            return float(text)
        value = parse(text, mark or ".")
        if mark is None and value != parse(text, ","):
            problem = "could have a decimal or a thousands mark. Write it as 1234 or 1.2340."
            raise self.fault(row, column, f"{text!r} {problem}")
        if value is None:
            mixed = " with the decimal mark of the other rows" * is_number(text)
            raise self.fault(row, column, f"{text[:40]!r} is not a finite number{mixed}.")
        return value


@contextmanager
def _without_collections() -> Iterator[None]:
    """Python would search millions of rows for cycles, again and again as they grow."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collections()
def read_sheet(
    path: str | Path,
    is_heading: Callable[[str], bool] | None = None,
    max_rows: int = MAX_ROWS,
    is_data: Callable[[str], bool] | None = None,
    sheet: str | None = None,
) -> Sheet:
    """Empty rows and columns, comments, a title and summaries are left out.

    `is_heading` knows cells that only the header has, and `is_data` those that no summary has.
    A file may lack a header. `sheet` names one of a workbook's; other files ignore it.
    """
    path = Path(path)
    return sheet_of_rows(read_rows(path, max_rows, sheet), path, is_heading, is_data)


def sheet_of_rows(
    rows: Rows,
    path: Path,
    is_heading: Callable[[str], bool] | None = None,
    is_data: Callable[[str], bool] | None = None,
) -> Sheet:
    cells, numbers = [], array("q")  # a fifth of the memory of a list
    for number, row in enumerate(rows.cells, 1):
        if (any(row) and not _is_comment(row)) or (rows.is_headed and row):
            cells.append(row)
            numbers.append(number)
    if not cells:
        raise InputError(f"{path} is empty.")
    title = 0 if rows.is_headed else title_rows(cells[:SAMPLE_ROWS], numbers, is_heading)
    has_header = rows.is_headed or is_header(cells[title], cells[title + 1 : SAMPLE_ROWS])
    first = title + has_header
    if first >= len(cells):
        raise InputError(f"{path} has no rows of data.")
    end = len(cells) - summary_rows(cells[first:], is_data)
    notes = [f"{path}: took row {number} as a title." for number in numbers[:title]]
    notes += [f"{path}: took row {number} as a summary." for number in numbers[end:]]
    del cells[end:], numbers[end:]
    header = [" ".join(name.split()) for name in cells[title]] if has_header else []
    del cells[:first], numbers[:first]
    named = [
        (str(name), tuple(column or ("",) * len(cells)), number)
        for number, (name, column) in enumerate(
            zip_longest(header, _columns_of(cells), fillvalue=""), 1
        )
        if name or any(column)
    ]
    names, columns = [name for name, _, _ in named], [column for _, column, _ in named]
    return Sheet(path, names, columns, numbers, [at for _, _, at in named], rows.delimiter, notes)


def _columns_of(rows: list[Row]) -> Iterator[tuple[str, ...]]:
    """Unlike `zip`, this needs no iterator for each of millions of rows."""
    for at in range(max(map(len, rows))):
        yield tuple([row[at] if at < len(row) else "" for row in rows])


def _is_comment(row: Row) -> bool:
    return row[0].startswith("# ") and not any(row[1:])
