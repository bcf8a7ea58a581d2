"""What surrounds a table's data: a title, the header, and summary rows."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from unicodedata import normalize

from evo.spreadsheets.numbers import MISSING, OUTCOMES, is_number

MAX_TITLE_ROWS = MAX_SUMMARY_ROWS = 20

_NO_NAME = MISSING | {"inf", "-inf", *OUTCOMES}
_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median"}
_SUMMARIES = _TOTALS | {"std", "sd", "stdev", "stddev", "standarddeviation", "min", "max", "count"}

Row = Sequence[str]


def key_of(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFC", name).casefold())


def title_rows(
    rows: list[Row], numbers: Sequence[int], is_heading: Callable[[str], bool] | None
) -> int:
    """A title is narrower than the header below it, or stands apart above it."""
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if is_heading and any(map(is_heading, row)):
            return index
    filled = [sum(map(bool, row)) for row in rows]
    header = 0
    for index in range(min(len(rows), MAX_TITLE_ROWS)):
        is_apart = numbers[index] > numbers[index - 1] + 1 and filled[index] == filled[header]
        is_wider = filled[index] > filled[header]
        if _is_wordy(rows[index]) or (is_wider and is_header(rows[index], rows[index + 1 :])):
            if is_wider or is_apart or max(filled) == 1:
                header = index
        elif filled[index] == max(filled) or (_is_wordy(rows[header]) and filled[header] > 2):
            break  # The data has begun.
    return header


def is_header(row: Row, below: list[Row]) -> bool:
    """All words, a word where the next row has a number, or a label and then steps."""
    if below and _lists_steps(row) and not _lists_steps(below[0]):
        return True
    pairs = zip(row, below[0] if below else (), strict=False)
    return _is_wordy(row) or any(_is_wordy([cell]) and is_number(under) for cell, under in pairs)


def _lists_steps(row: Row) -> bool:
    if len(row) < 5 or not _is_wordy(row[:1]) or not all(map(str.isdecimal, row[1:])):
        return False
    strides = {float(later) - float(earlier) for earlier, later in pairwise(row[1:])}
    return len(strides) == 1 and min(strides) > 0


def _is_wordy(row: Row) -> bool:
    return not any(map(is_number, row)) and any(cell.casefold() not in _NO_NAME for cell in row)


def summary_rows(rows: list[Row], is_data: Callable[[str], bool] | None) -> int:
    """How many rows at the end are labelled as a total, a mean and the like."""
    labels = []
    for row in rows[: -MAX_SUMMARY_ROWS - 1 : -1]:
        words = [key_of(cell) for cell in row[:2] if cell and not is_number(cell)]
        if not words or words[-1] not in _SUMMARIES or (is_data and any(map(is_data, row))):
            break
        labels.append(words[-1])
    # A method may be named "mean", and then its name repeats.
    is_summary = not _TOTALS.isdisjoint(labels) and len(set(labels)) == len(labels) < len(rows)
    return len(labels) * is_summary
