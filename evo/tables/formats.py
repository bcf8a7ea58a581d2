"""From a file to rows of text."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from evo.errors import InputError
from evo.tables.numbers import is_number

MAX_BYTES = 200_000_000
SAMPLE_ROWS = 200

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_LONE_NUMBER = re.compile(r"[-+−]?\d[\d.]*(,\d+)?([eE][-+]?\d+)?%?")  # noqa: RUF001


class Rows(NamedTuple):
    cells: list[list[str]]
    delimiter: str = ""
    is_headed: bool = False
    """Whether the first row is known to be the header."""


def read_rows(path: Path) -> Rows:
    from bs4 import UnicodeDammit  # A tenth of a second, which training need not wait for.

    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
        if path.suffix.lower() in _WORKBOOKS:
            return _workbook(path)
        content = path.read_bytes()
        if not content:  # The decoder would log a false warning.
            raise InputError(f"{path} is empty.")
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        if "\0" in text:
            raise InputError(f"{path} is not a text file. Save it as CSV or xlsx.")
        if path.suffix.lower() in (".json", ".jsonl"):
            return _json(text, path.suffix.lower() == ".jsonl")
        return _delimited(text, path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (CalamineError, csv.Error, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return "" if value is None else str(value)


def _workbook(path: Path) -> Rows:
    book = CalamineWorkbook.from_path(path)
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in book.sheet_names
    }
    # A sheet of notes has no numbers.
    tables = [
        name
        for name, rows in sheets.items()
        if any(isinstance(cell, int | float) for row in rows for cell in row)
    ]
    if len(tables) > 1:
        raise InputError(f"{path} has numbers on the sheets {tables}. Save one of them by itself.")
    rows = sheets[tables[0]] if tables else max(sheets.values(), key=len)
    return Rows([[_text(cell) for cell in row] for row in rows])


def _json(text: str, by_line: bool) -> Rows:
    lines = (line for line in text.splitlines() if line.strip())
    document = [json.loads(line) for line in lines] if by_line else json.loads(text)
    return Rows([[_text(cell) for cell in row] for row in _json_rows(document)], is_headed=True)


def _json_rows(document: Any) -> Iterator[Any]:
    """The header, and then the rows."""
    if isinstance(document, list) and all(isinstance(entry, dict) for entry in document):
        names = list(dict.fromkeys(name for entry in document for name in entry))
        yield names
        yield from ([entry.get(name) for name in names] for entry in document)
    elif isinstance(document, list):
        yield [""]
        yield from ([entry] for entry in document)
    elif not isinstance(document, dict):
        raise ValueError("it holds neither a list nor an object")
    elif lists := {name: entry for name, entry in document.items() if isinstance(entry, list)}:
        first, *others = lists.values()
        if not others and first and isinstance(first[0], dict):
            yield from _json_rows(first)
        else:
            yield list(lists)
            yield from zip_longest(*lists.values())
    elif all(isinstance(entry, dict) and "scores" in entry for entry in document.values()):
        has_seeds = all("seeds" in entry for entry in document.values())
        yield ["method", "score", *["seed"] * has_seeds]
        for name, entry in document.items():
            columns = [entry["scores"], *([entry["seeds"]] if has_seeds else [])]
            yield from ([name, *row] for row in zip(*columns, strict=True))
    elif all(isinstance(entry, dict) for entry in document.values()):
        yield ["id", *document]
        keys = dict.fromkeys(key for entry in document.values() for key in entry)
        yield from ([key, *(entry.get(key) for entry in document.values())] for key in keys)
    else:
        yield ["id", ""]
        yield from document.items()


def _delimited(text: str, path: Path) -> Rows:
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's hint
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        delimiter = _delimiter(text, path)
    return Rows(list(_split(text, delimiter)), delimiter)


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _delimiter(text: str, path: Path) -> str:
    """The first that splits most rows. The comma comes last, since numbers may hold one."""
    start = text[:1_000_000]
    for delimiter in "\t;|,":
        rows = [
            row for row in islice(_split(start, delimiter), SAMPLE_ROWS) if "".join(row).strip()
        ]
        if delimiter == "," and _is_one_column(rows, path):
            return "\t"
        if 2 * sum(len(row) > 1 for row in rows) > len(rows):
            return delimiter
    lines = [line.strip().split(" ") for line in start.splitlines()[:SAMPLE_ROWS] if line.strip()]
    return (
        " "
        if all(len(words) > 1 for words in lines) and lines and is_number(lines[-1][-1])
        else "\t"
    )


def _is_one_column(rows: list[list[str]], path: Path) -> bool:
    """Whether these rows, split at commas, are really numbers with decimal commas."""
    numeric = [bool(_LONE_NUMBER.fullmatch(",".join(row).strip())) for row in rows]
    if True not in numeric:
        return False
    first = numeric.index(True)
    if (first and len(rows[first - 1]) > 1) or not all(numeric[first:]):
        return False
    if not first and all(len(row) > 1 for row in rows):
        raise InputError(
            f"{path}: {','.join(rows[0])!r} could be one number or two. Add a header line."
        )
    return True
