"""A table with its header found, whose errors name the row and the column."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from evo.arrays import Floats
from evo.errors import InputError
from evo.tables.formats import MAX_ROWS, SAMPLE_ROWS, read_rows
from evo.tables.margins import is_header, summary_rows, title_rows
from evo.tables.numbers import MISSING, decimal_mark, is_number, parse

_GUARDED = {"'=", "'+", "'-", "'@"}


@dataclass(frozen=True)
class Sheet:
    path: Path
    names: list[str]
    columns: list[tuple[str, ...]]
    row_numbers: list[int]
    """As a spreadsheet shows them."""
    delimiter: str
    notes: list[str]

    def fault(self, row: int, column: int, problem: str) -> InputError:
        name = self.names[column] or column + 1
        return InputError(f"{self.path}, row {self.row_numbers[row]}, column {name}: {problem}")

    def numbers(self, column: int, words: Mapping[str, float] | None = None) -> Floats:
        """NaN stands for an empty cell. `words` gives values to texts such as "yes"."""
        cells = self.columns[column]
        values = self._plain_numbers(cells)
        if values is not None:
            return values
        known: dict[str, float | None] = {**dict.fromkeys(MISSING, np.nan), **(words or {})}
        values = np.empty(len(cells))
        for row, text in enumerate(cells):
            if (folded := text.casefold()) not in known:
                if self._mark is None and parse(text, ".") != parse(text, ","):
                    problem = (
                        "could have a decimal or a thousands mark. Write it as 1234 or 1.2340."
                    )
                    raise self.fault(row, column, f"{text!r} {problem}")
                known[folded] = parse(text, self._mark or ".")
            if known[folded] is None:
                mixed = " with the decimal mark of the other rows" * is_number(text)
                raise self.fault(row, column, f"{text[:40]!r} is not a finite number{mixed}.")
            values[row] = known[folded]
        return values

    def _plain_numbers(self, cells: tuple[str, ...]) -> Floats | None:
        """The quick way, for the files that programs write."""
        try:
            values = np.array(cells, dtype=np.float64)
        except ValueError:
            return None
        joined = "".join(cells)
        is_plain = "_" not in joined and ("." not in joined or self._mark == ".")
        return values if is_plain and np.isfinite(values).all() else None

    @cached_property
    def _mark(self) -> str | None:
        numeric = (c for c in self.columns if any(map(is_number, c[:SAMPLE_ROWS])))
        if self.delimiter != ";":  # There only a comma casts doubt on the decimal point.
            numeric = (cells for cells in numeric if any("," in text for text in cells))
        return decimal_mark(chain.from_iterable(numeric), self.delimiter)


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
) -> Sheet:
    """Empty rows and columns, comments, a title and summaries are left out.

    `is_heading` knows cells that only the header has, and `is_data` those that no summary has.
    A file may lack a header.
    """
    path = Path(path)
    rows = read_rows(path, max_rows)
    cells, numbers = [], []
    for number, row in enumerate(rows.cells, 1):
        # An apostrophe keeps a spreadsheet from running a name, and is no part of it.
        row[:] = [cell[1:] if cell[:2] in _GUARDED else cell.strip() for cell in row]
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
    named = [
        (name, column or ("",) * (len(cells) - first))
        for name, column in zip_longest(
            header, zip_longest(*cells[first:], fillvalue=""), fillvalue=""
        )
        if name or any(column)
    ]
    names, columns = [str(name) for name, _ in named], [tuple(column) for _, column in named]
    return Sheet(path, names, columns, numbers[first:], rows.delimiter, notes)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("# ") and not any(row[1:])
