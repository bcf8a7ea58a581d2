"""Samples from other programs' score files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evo.arrays import Ints
from evo.errors import InputError, unknown
from evo.studies.comparison.samples import Sample, listed
from evo.tables.numbers import is_number
from evo.tables.sheet import OUTCOMES, Sheet, key_of, read_sheet

_ID_WORDS = {"seed", "id", "episode", "game", "run", "trial", "fold", "instance", "dataset", "task"}
_ID_WORDS |= {"problem", "replicate", "repetition", "rep", "subject"}
_POSITIONS = {"", "index", "row", "no", "nr", "unnamed0"}
_METHODS = {"method", "algorithm", "algo", "agent", "player", "model", "policy", "optimizer"}
_METHODS |= {"name", "group", "variant", "condition"}
_SCORES = ("score", "reward", "return", "fitness", "result", "value")
_SUMMARIES = {"total", "totals", "sum", "mean", "average", "avg", "median", "std", "sd", "stdev"}
_WHOLE = re.compile(r"0*(\d+)([.,]0*)?")


class Scored(NamedTuple):
    samples: list[Sample]
    has_ids: bool
    """If not, the samples' keys are their rows."""
    has_gaps: bool
    notes: list[str]


class _Layout(NamedTuple):
    ids: list[int]
    method: int | None
    scores: list[int]


def read_scores(path: Path, name: str, column: str | None, *, alone: bool) -> Scored:
    """`name` is for a file of one method. A file that is `alone` may have a column for each."""
    sheet = read_sheet(path)
    sheet, notes = _without_summaries(sheet)
    layout = _layout(sheet, column, alone)
    unused = set(range(len(sheet.names))) - {*layout.ids, layout.method, *layout.scores}
    if unused:
        names = [sheet.names[index] or "(unnamed)" for index in sorted(unused)]
        notes.append(f"{path}: the columns {listed(names)} are not used.")
    keys = _keys(sheet, layout.ids)
    samples = []
    for index in layout.scores:
        values = sheet.numbers(index, OUTCOMES)
        label = sheet.names[index] if len(layout.scores) > 1 else name
        for method, rows in _methods(sheet, layout.method, label):
            empty = np.isnan(values[rows])
            if empty.any():
                numbers = [str(sheet.row_numbers[row]) for row in rows[empty]]
                notes.append(
                    f"{path}: {method} has no score in {len(numbers)} rows: {listed(numbers)}."
                )
            own_keys = keys if layout.ids or layout.method is None else None
            kept = rows[~empty]
            picked = None if own_keys is None else [own_keys[row] for row in kept.tolist()]
            samples.append(Sample(method, values[kept], picked))
    has_gaps = sum(len(s.scores) for s in samples) < len(keys) * len(layout.scores)
    return Scored(samples, bool(layout.ids), has_gaps, notes)


def _without_summaries(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """Spreadsheets often end in rows such as "Mean"."""
    labels, end = sheet.columns[0], len(sheet.row_numbers)
    while end > 1 and key_of(labels[end - 1]) in _SUMMARIES and labels.count(labels[end - 1]) == 1:
        end -= 1
    notes = [f"{sheet.path}: took row {number} as a summary." for number in sheet.row_numbers[end:]]
    columns = [cells[:end] for cells in sheet.columns]
    return replace(sheet, columns=columns, row_numbers=sheet.row_numbers[:end]), sheet.notes + notes


def _is_id(name: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    words = [word.removesuffix("s") for word in words if word not in ("number", "no", "nr")]
    return bool(words) and (words[-1] in ("seed", "id") or " ".join(words) in _ID_WORDS)


def _layout(sheet: Sheet, column: str | None, alone: bool) -> _Layout:
    keys = [key_of(name).removesuffix("s") for name in sheet.names]
    everything = range(len(keys))
    if len(keys) == 1 and column is None:
        return _Layout([], None, [0])
    if not any(sheet.names):
        raise InputError(f"{sheet.path} has {len(keys)} columns and no header. Add one.")
    chosen = None
    if column is not None:
        if key_of(column).removesuffix("s") not in keys:
            raise unknown(f"column of {sheet.path}:", column, sheet.names)
        chosen = keys.index(key_of(column).removesuffix("s"))
    for index in everything[1:]:
        if not sheet.names[index]:
            row = next(row for row, cell in enumerate(sheet.columns[index]) if cell)
            raise sheet.fault(
                row, index, "it has a value and no name. Is a decimal comma unquoted?"
            )
    ids = [index for index in everything if index != chosen and _is_id(sheet.names[index])]
    rest = [i for i in everything if i not in ids and (keys[i] not in _POSITIONS or i == chosen)]
    numeric = [
        i
        for i in rest
        if any(is_number(c) or c.casefold() in OUTCOMES for c in sheet.columns[i][:1000])
    ]
    named = [index for index in rest if keys[index] in _METHODS and index != chosen]
    method = next((i for i in named if i not in numeric or _repeats(sheet, i)), None)
    for index in (index for index in everything if index not in (*ids, *numeric, method)):
        if not any(sheet.columns[index]) or any(map(is_number, sheet.columns[index][:1000])):
            continue
        if method is None and _repeats(sheet, index) and len(numeric) == 1:
            method = index
        elif not ids and index == 0 and not _repeats(sheet, index):
            ids = [index]
    numeric = [index for index in numeric if index != method]
    if chosen is not None:
        return _Layout(ids, method, [chosen])
    if len(numeric) == 1 or (numeric and alone and method is None):
        return _Layout(ids, method, numeric)
    for word in _SCORES:
        if scores := [index for index in numeric if keys[index] == word]:
            return _Layout(ids, method, scores[:1])
    raise InputError(
        f"{sheet.path}: say which column holds the scores: --column, one of {sheet.names}."
    )


def _repeats(sheet: Sheet, column: int) -> bool:
    cells = sheet.columns[column]
    return 2 * len(set(cells)) <= len(cells)


def _keys(sheet: Sheet, ids: list[int]) -> list[str]:
    if not ids:
        return [f"row {number}" for number in sheet.row_numbers]
    columns = []
    for index in sorted(ids, key=lambda index: key_of(sheet.names[index])):
        cells = sheet.columns[index]
        if "" in cells:
            raise sheet.fault(cells.index(""), index, "it is empty, so the row cannot be paired.")
        columns.append([m[1] if (m := _WHOLE.fullmatch(c)) else c.casefold() for c in cells])
    return ["/".join(parts) for parts in zip(*columns, strict=True)]


def _methods(sheet: Sheet, column: int | None, name: str) -> Iterator[tuple[str, Ints]]:
    if column is None:
        yield name, np.arange(len(sheet.row_numbers))
        return
    cells = sheet.columns[column]
    if "" in cells:
        raise sheet.fault(cells.index(""), column, "it names no method.")
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        rows.setdefault(cell.casefold(), []).append(row)
    for own in rows.values():
        yield cells[own[0]], np.array(own)
