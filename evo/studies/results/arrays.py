"""A result table from a mapping of arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evo.errors import InputError
from evo.studies.results.drift import SURE_TREND, has_trend
from evo.studies.results.table import ResultTable
from evo.studies.results.units import FILE


def from_arrays(scores: Mapping[Any, Any], across: str | None) -> ResultTable:
    """By method: scores, [run, task] or [run, task, step]; or by task, [run] or [run, step]."""
    if across not in (None, "tasks", "steps"):
        raise InputError(f"The second axis of arrays holds tasks or steps, not {across}.")
    frames = []
    for method, own in scores.items():
        if isinstance(own, Mapping):
            frames += [
                _unrolled(v, ("run", "step"), method=str(method), task=str(task))
                for task, v in own.items()
            ]
            continue
        axes = ("run", "step") if across == "steps" else ("run", "task", "step")
        frames.append(_unrolled(own, axes, method=str(method)))
        if across is None:
            _refuse_curves(method, frames[-1])
    if len({frozenset(frame) for frame in frames}) != 1:
        raise InputError("Give a mapping from two or more methods to arrays of one form.")
    rows = pd.concat(frames)
    missing = int(rows["score"].isna().sum())
    table = ResultTable.of("The mapping", rows.dropna(), run=FILE)
    if not (table.has("task") or table.has("step")):
        table = ResultTable.of(table.source, table.rows[["method", "score"]])
    notes = [f"{missing:,} scores are NaN, and are left out."] * bool(missing)
    return replace(table, notes=notes, gaps=None if missing else ())


def _unrolled(values: Any, axes: Sequence[str], **keys: str) -> pd.DataFrame:
    try:
        array = np.array(values, np.float64, ndmin=1)
    except TypeError, ValueError:
        raise InputError(
            f"The scores of {keys['method']} are no array of numbers with equally long rows. "
            "Give curves of unlike lengths as DataFrames, with a column for the step."
        ) from None
    if array.ndim > len(axes):
        raise InputError(f"The scores of {keys['method']} have more axes than {', '.join(axes)}.")
    places = dict(zip(axes, np.indices(array.shape).reshape(array.ndim, -1), strict=False))
    labels = {axis: at.astype(float if axis == "step" else str) for axis, at in places.items()}
    return pd.DataFrame({**keys, **labels, "score": array.ravel()})


def _refuse_curves(method: object, rows: pd.DataFrame) -> None:
    if "task" not in rows or "step" in rows:
        return
    means = rows.groupby("task", sort=False)["score"].mean().dropna().to_numpy()
    if has_trend(means, SURE_TREND):
        raise InputError(
            f"The scores of {method} drift along their second axis, as learning curves do. "
            'Say what that axis is, by across="steps" or across="tasks".'
        )
