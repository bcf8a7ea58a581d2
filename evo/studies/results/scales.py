"""The low and the high score of each task, by which tasks are put on one scale."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evo.errors import InputError
from evo.spreadsheets.frames import sheet_of
from evo.spreadsheets.numbers import is_number
from evo.spreadsheets.sheet import read_sheet
from evo.studies.comparison.samples import listed
from evo.studies.results.roles import column_named

type Normalize = str | Path | pd.DataFrame | Mapping[str, Sequence[float]] | Sequence[float]
"""A table with `task`, `low` and `high`, the same as a mapping, or one (low, high) for all."""


def scales_for(tasks: Iterable[str], given: Normalize) -> dict[str, tuple[float, float]]:
    tasks = list(tasks)
    if isinstance(given, str) and all(map(is_number, given.split(","))):
        given = [float(end) for end in given.split(",")]
    if isinstance(given, str | Path | pd.DataFrame):
        given = _read(given)
    elif not isinstance(given, Mapping):
        given = dict.fromkeys(tasks, given)
    known = {str(task).casefold(): np.ravel(ends) for task, ends in given.items()}
    if missing := [task for task in tasks if task.casefold() not in known]:
        if missing == [""]:
            raise InputError("These scores name no tasks, so --normalize has nothing to scale.")
        raise InputError(f"--normalize has no low and high for {listed(missing)}. Add them.")
    scales = {}
    for task in tasks:
        ends = known[task.casefold()]
        if len(ends) != 2 or not np.isfinite(ends).all() or ends[0] == ends[1]:
            raise InputError(f"--normalize needs two different numbers for {task}: low and high.")
        scales[task] = float(ends[0]), float(ends[1])
    return scales


def _read(source: str | Path | pd.DataFrame) -> dict[str, Sequence[float]]:
    sheet = (
        sheet_of(source, "normalize") if isinstance(source, pd.DataFrame) else read_sheet(source)
    )
    task, *ends = (column_named(sheet, name) for name in ("task", "low", "high"))
    names = [name.casefold() for name in sheet.columns[task]]
    for row, name in enumerate(names):
        if name in names[:row]:
            raise sheet.fault(row, task, "this task is listed twice.")
    lows, highs = (sheet.numbers(column, beside=ends) for column in ends)
    return {name: (low, high) for name, low, high in zip(names, lows, highs, strict=True)}
