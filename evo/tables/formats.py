"""From a file to rows of text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from python_calamine import CalamineError, CalamineWorkbook, CellError

from evo.errors import InputError
from evo.records import read_bytes
from evo.tables.numbers import is_number

MAX_MEGABYTES = 200
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 3_000_000, 1000, 20_000_000
MARGIN_ROWS = 100  # for a title, the header and summaries
SAMPLE_ROWS = 200

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_LONE_NUMBER = re.compile(r"[-+−]?\d[\d.]*(,\d+)?([eE][-+]?\d+)?%?")  # noqa: RUF001


class Rows(NamedTuple):
    cells: list[list[str]]
    delimiter: str = ""
    is_headed: bool = False
    """Whether the first row is known to be the header."""


def read_rows(path: Path, max_rows: int = MAX_ROWS) -> Rows:
    """Gives up once there are clearly more than `max_rows` that are not empty."""
    from bs4 import UnicodeDammit  # A tenth of a second, which training need not wait for.

    content, suffix = read_bytes(path, MAX_MEGABYTES), path.suffix.lower()
    if not content:  # The decoder would log a false warning.
        raise InputError(f"{path} is empty.")
    try:
        if suffix in _WORKBOOKS:
            return Rows(_gathered(_workbook(path), path, max_rows))
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = normalize("NFC", decoded.unicode_markup or "")  # macOS stores accents apart.
        if "\0" in text:
            raise InputError(f"{path} is not a text file. Save it as CSV or xlsx.")
        if suffix in (".json", ".jsonl"):
            return Rows(_gathered(_json(text, path), path, max_rows), is_headed=True)
        rows, delimiter = _delimited(text, path)
        return Rows(_gathered(rows, path, max_rows), delimiter)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except csv.Error as error:
        hint = "Is a quote left open, or are all records on one line?"
        raise InputError(f"Cannot read {path}: {error}. {hint}") from None
    except (CalamineError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def _gathered(rows: Iterable[list[str]], path: Path, max_rows: int) -> list[list[str]]:
    gathered, filled, width = [], 0, 1
    for row in rows:
        gathered.append(row)
        if any(row):
            filled, width = filled + 1, max(width, len(row))
        else:
            row[1:] = []  # Spreadsheets export empty rows at full width.
        if filled > max_rows + MARGIN_ROWS:
            raise InputError(f"{path} has over {max_rows:,} rows.")
        if width > MAX_COLUMNS:
            raise InputError(
                f"{path} has over {MAX_COLUMNS:,} columns. Put one record in each row."
            )
        _check_size(path, len(gathered), filled * width)
    return gathered


def _check_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS + MARGIN_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows.")
    if cells > MAX_CELLS:
        raise InputError(f"{path} has over {MAX_CELLS:,} cells. Remove what is not needed.")


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return "" if value is None else normalize("NFC", str(value))


def _workbook(path: Path) -> Iterator[list[str]]:
    book, sheets, cells = CalamineWorkbook.from_path(path), {}, 0
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        _check_size(path, last_row + 1, cells)
        sheets[name] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A sheet of notes has no numbers.
    tables = [
        name
        for name, rows in sheets.items()
        if any(isinstance(cell, int | float) for row in rows for cell in row)
    ]
    if len(tables) > 1:
        raise InputError(f"{path} has numbers on the sheets {tables}. Save one of them by itself.")
    rows = sheets[tables[0]] if tables else max(sheets.values(), key=len)
    return ([_text(cell) for cell in row] for row in rows)


def _json(text: str, path: Path) -> Iterator[list[str]]:
    by_line = path.suffix.lower() == ".jsonl"
    # An estimate, since parsed JSON can take 30 times the file's size.
    _check_size(path, text.count("\n" if by_line else "{"), text.count(","))
    document = list(_json_lines(text)) if by_line else json.loads(text)
    return ([_text(cell) for cell in row] for row in _json_rows(document))


def _json_lines(text: str) -> Iterator[Any]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            try:
                yield json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"{error.msg}: line {number} column {error.pos + 1}") from None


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


def _delimited(text: str, path: Path) -> tuple[Iterator[list[str]], str]:
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's hint
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        delimiter = _delimiter(text, path)
    return _split(text, delimiter), delimiter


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
