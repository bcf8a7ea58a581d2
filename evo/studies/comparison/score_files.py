"""Samples from other programs' score files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evo.arrays import Ints
from evo.studies.comparison.layout import EPISODES, RUNS, SCORES, Layout, Roles, find_layout, stem
from evo.studies.comparison.samples import Sample, listed
from evo.tables.numbers import OUTCOMES
from evo.tables.sheet import Sheet, read_sheet

_WHOLE = re.compile(r"0*(\d+)([.,]0*)?")


class Scored(NamedTuple):
    samples: list[Sample]
    has_ids: bool
    """If not, the samples' keys are their rows."""
    has_gaps: bool
    blank_after: tuple[int, ...]
    """The rows of data that an empty line follows."""
    notes: list[str]


def read_scores(path: Path, name: str, roles: Roles, *, alone: bool) -> Scored:
    """`name` is for a file of one method."""
    sheet = read_sheet(path)
    layout = find_layout(sheet, roles, alone=alone)
    notes, samples, has_gaps = [*sheet.notes, *_reading(sheet, layout)], [], False
    runs = _run_columns(sheet, layout.ids)
    if runs:
        notes.append(f"{path}: each {sheet.names[runs[0]]} counts once, by its episodes' mean.")
    keys = _keys(sheet, runs or layout.ids) if layout.ids or layout.method is None else None
    for column in layout.scores:
        values = sheet.numbers(column, OUTCOMES)
        label = sheet.names[column] if len(layout.scores) > 1 else name
        for method, rows in _methods(sheet, layout.method, label):
            empty = np.isnan(values[rows])
            if numbers := [str(sheet.row_numbers[row]) for row in rows[empty]]:
                notes.append(
                    f"{path}: {method} has no score in {len(numbers)} rows: {listed(numbers)}."
                )
                has_gaps = True
            own_keys = keys and [keys[row] for row in rows[~empty].tolist()]
            sample = Sample(method, values[rows[~empty]], own_keys)
            samples.append(_averaged(sample) if runs else sample)
    blank_after = tuple(np.flatnonzero(np.diff(sheet.row_numbers) > 1).tolist())
    return Scored(samples, bool(layout.ids), has_gaps, blank_after, notes)


def _reading(sheet: Sheet, layout: Layout) -> Iterator[str]:
    """Whatever was inferred about the columns."""
    if len(sheet.names) == 1:
        if stem(sheet.names[0]) not in ("", *SCORES):
            yield f"{sheet.path}: took {sheet.names[0]!r} as the header."
        return
    methods = [] if layout.method is None else [layout.method]
    unused = sorted(set(range(len(sheet.names))) - {*layout.ids, *methods, *layout.scores})
    roles = {
        "scores in": layout.scores,
        "methods in": methods,
        "ids in": layout.ids,
        "ignored": unused,
    }
    described = (
        f"{role} {listed([sheet.names[index] or '(unnamed)' for index in columns])}"
        for role, columns in roles.items()
        if columns
    )
    yield f"{sheet.path}: {'; '.join(described)}."


def _run_columns(sheet: Sheet, ids: list[int]) -> list[int]:
    """The ids of runs, if each has several episodes, which then are not independent."""
    runs = [index for index in ids if stem(sheet.names[index]) not in EPISODES]
    seeds = [sheet.columns[index] for index in runs if stem(sheet.names[index]) in RUNS]
    if len(runs) == len(ids) or not any(len(set(cells)) > 1 for cells in seeds):
        return []
    return runs if len(set(_keys(sheet, runs))) < len(set(_keys(sheet, ids))) else []


def _averaged(sample: Sample) -> Sample:
    keys, groups = np.unique(sample.keys or [], return_inverse=True)
    return Sample(
        sample.name, np.bincount(groups, sample.scores) / np.bincount(groups), keys.tolist()
    )


def _keys(sheet: Sheet, ids: list[int]) -> list[str]:
    if not ids:
        return [f"row {number}" for number in sheet.row_numbers]
    columns = []
    for index in sorted(ids, key=lambda index: stem(sheet.names[index])):
        cells = sheet.columns[index]
        if "" in cells:
            raise sheet.fault(cells.index(""), index, "it is empty, so the row cannot be paired.")
        keys = [
            whole[1] if (whole := _WHOLE.fullmatch(cell)) else cell.casefold() for cell in cells
        ]
        words = [row for row, key in enumerate(keys) if key.replace(" ", "").isalpha()]
        if words and 2 * len(words) < len(keys) and keys[0].isdigit():
            problem = (
                f"{cells[words[0]]!r} stands among numbers. If it is a summary, remove the row."
            )
            raise sheet.fault(words[0], index, problem)
        columns.append(keys)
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
