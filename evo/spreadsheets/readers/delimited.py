"""CSV and its kin, whose separator has to be found."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from evo.spreadsheets.cells import cleaned
from evo.spreadsheets.numbers import is_number

SAMPLE_ROWS = 200

_LONE_NUMBER = re.compile(r"[-+−]?\d[\d.]*(,\d+)?([eE][-+]?\d+)?%?")  # noqa: RUF001
_MONITOR_COMMENT = re.compile(r"\A# ?\{[^\r\n]*")  # Stable-Baselines3's first line


def delimited_rows(text: str) -> tuple[Iterator[tuple[str, ...]], str]:
    """The rows, and their delimiter. Tuples take half the memory of lists."""
    text = _MONITOR_COMMENT.sub("", text, count=1)
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's hint
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        delimiter = _delimiter(text)
    clean = cleaned if "'" in text else str.strip  # The same, and much quicker.
    return (tuple(map(clean, row)) for row in _split(text, delimiter)), delimiter


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    # StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _delimiter(text: str) -> str:
    """The first that splits most rows. The comma comes last, since numbers may hold one."""
    start = text[:1_000_000]
    for delimiter in "\t;|,":
        rows = [
            row for row in islice(_split(start, delimiter), SAMPLE_ROWS) if "".join(row).strip()
        ]
        if delimiter == "," and _is_one_column(rows):
            return "\t"
        if 2 * sum(len(row) > 1 for row in rows) > len(rows):
            return delimiter
    lines = [line.strip().split(" ") for line in start.splitlines()[:SAMPLE_ROWS] if line.strip()]
    return (
        " "
        if all(len(words) > 1 for words in lines) and lines and is_number(lines[-1][-1])
        else "\t"
    )


def _is_one_column(rows: list[list[str]]) -> bool:
    """Whether these rows, split at commas, are really numbers with decimal commas."""
    numeric = [bool(_LONE_NUMBER.fullmatch(",".join(row).strip())) for row in rows]
    if True not in numeric:
        return False
    first = numeric.index(True)
    if (first and len(rows[first - 1]) > 1) or not all(numeric[first:]):
        return False
    if not first and all(len(row) > 1 for row in rows):
        raise ValueError(f"{','.join(rows[0])!r} could be one number or two. Add a header line")
    return True
