"""From a file to rows of text: which reader it needs, and how large it may be."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from zipfile import BadZipFile

from python_calamine import CalamineError

from evo.errors import InputError
from evo.spreadsheets.cells import as_text
from evo.spreadsheets.margins import Row
from evo.spreadsheets.readers import Table
from evo.spreadsheets.readers.delimited import delimited_rows
from evo.spreadsheets.readers.evaluations import evaluation_rows
from evo.spreadsheets.readers.json_tables import json_rows
from evo.spreadsheets.readers.optuna_trials import SQLITE_SIGNATURE, trial_rows
from evo.spreadsheets.readers.tensorboard import scalar_rows
from evo.spreadsheets.readers.workbooks import workbook_rows
from evo.support.records import read_bytes

MAX_MEGABYTES = 200
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 3_000_000, 1000, 20_000_000
MARGIN_ROWS = 100  # for a title, the header and summaries

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_JSON = {".json", ".jsonl", ".ndjson"}


class Rows(NamedTuple):
    cells: list[Row]
    delimiter: str = ""
    is_headed: bool = False
    """Whether the first row is known to be the header."""


def read_rows(path: Path, max_rows: int = MAX_ROWS, sheet: str | None = None) -> Rows:
    """Gives up once there are clearly more than `max_rows` that are not empty."""
    try:
        return _rows(path, max_rows, sheet)
    except InputError:
        raise
    except (gzip.BadGzipFile, BadZipFile, EOFError, zlib.error) as error:
        raise InputError(f"Cannot unpack {path}: {error}. Save or copy it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except csv.Error as error:
        hint = "Is a quote left open, or are all records on one line?"
        raise InputError(f"Cannot read {path}: {error}. {hint}") from None
    except (CalamineError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def headed_rows(table: Table, path: Path, max_rows: int = MAX_ROWS) -> Rows:
    return Rows(_gathered(as_text(table), path, max_rows), is_headed=True)


def _rows(path: Path, max_rows: int, sheet: str | None) -> Rows:
    content, suffix = _unpacked(path)
    check_size, max_bytes = partial(_check_size, path), MAX_MEGABYTES * 10**6
    if not content:
        raise InputError(f"{path} is empty.")
    if suffix == ".parquet":
        raise InputError(f"{path} is a Parquet file, which evo does not read. Save it as CSV.")
    if suffix in _WORKBOOKS:
        table = workbook_rows(content, sheet, check_size, max_bytes)
        return Rows(_gathered(as_text(table), path, max_rows))
    if content.startswith(SQLITE_SIGNATURE):
        table = trial_rows(path)
    elif suffix == ".npz":
        table = evaluation_rows(content, check_size, max_bytes)
    elif suffix in _JSON:
        table = json_rows(_decoded(content, path), check_size, by_line=suffix != ".json")
    elif "tfevents" in path.name and suffix != ".csv":
        table = scalar_rows(content)
    else:
        rows, delimiter = delimited_rows(_decoded(content, path))
        return Rows(_gathered(rows, path, max_rows), delimiter)
    return headed_rows(table, path, max_rows)


def _unpacked(path: Path) -> tuple[bytes, str]:
    """The content, and the suffix that tells its format."""
    content, suffix = read_bytes(path, MAX_MEGABYTES), path.suffix.lower()
    if suffix != ".gz":
        return content, suffix
    content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_MEGABYTES * 10**6 + 1)
    if len(content) > MAX_MEGABYTES * 10**6:
        raise InputError(f"{path} unpacks to over the limit of {MAX_MEGABYTES} MB.")
    return content, Path(path.stem).suffix.lower()


def _decoded(content: bytes, path: Path) -> str:
    from bs4 import UnicodeDammit  # A tenth of a second, which training need not wait for.

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = normalize("NFC", decoded.unicode_markup or "")  # macOS stores accents apart.
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV or xlsx.")
    return text


def _gathered(rows: Iterable[Row], path: Path, max_rows: int) -> list[Row]:
    gathered, filled, width = [], 0, 1
    for row in rows:
        if not any(row):
            row = row[:1]  # Spreadsheets export empty rows at full width.
        else:
            filled += 1
        gathered.append(row)
        if len(row) > width and (width := len(row)) > MAX_COLUMNS:
            raise InputError(
                f"{path} has over {MAX_COLUMNS:,} columns. Put one record in each row."
            )
        if filled > max_rows + MARGIN_ROWS:
            raise InputError(f"{path} has over {max_rows:,} rows.")
        if len(gathered) > MAX_ROWS or filled * width > MAX_CELLS:  # A call for each row is slow.
            _check_size(path, len(gathered), filled * width)
    return gathered


def _check_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS + MARGIN_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows.")
    if cells > MAX_CELLS:
        raise InputError(f"{path} has over {MAX_CELLS:,} cells. Remove what is not needed.")
