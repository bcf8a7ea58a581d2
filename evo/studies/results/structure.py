"""What the rows of a result table show beyond its names: curves, restarts, tasks and repeats."""

from dataclasses import replace
from functools import partial
from typing import NoReturn

import numpy as np
import pandas as pd
from scipy import stats

from evo.errors import InputError
from evo.spreadsheets.readers.json_tables import KEY
from evo.studies.results import vocabulary as words
from evo.studies.results.table import KEYS, ResultTable
from evo.support.arrays import Floats

RESTART = "restart"
"""Names the runs that are told apart where the step starts again."""
FEW_ITERATIONS = 10
SURE_TREND, SURE_FACTOR = 1e-4, 1e-3  # p-values, low enough to leave sound tables alone
WIDE_SCALES = 10


def settled(table: ResultTable, *, is_told: bool, has_at: bool) -> ResultTable:
    """With one row for each key. `is_told` says that flags have named the kind of the rows."""
    if not is_told:
        table = _with_curves_found(_with_tasks_found(table))
    if has_at and not table.has("step"):
        table = _ordered(table, table.names.get("episode", "row"), "since --at is given")
    return _with_unique_keys(_with_runs_from_names(table))


def _noted(table: ResultTable, note: str, rows: pd.DataFrame, **names: str | None) -> ResultTable:
    """A name of None takes that key away."""
    kept = {key: name for key, name in (table.names | names).items() if name is not None}
    return replace(table, rows=rows, names=kept, notes=[*table.notes, f"{table.source}: {note}"])


def _with_tasks_found(table: ResultTable) -> ResultTable:
    """Labels under an unknown heading are tasks, if their scores are of different sizes."""
    name, rows = table.names.get("run", "run"), table.rows
    labels = rows["run"].drop_duplicates()
    is_known = {*words.words_in(name), words.subject(name)} & {
        "seed",
        *words.RUNS,
        *words.OTHER_IDS,
    }
    is_numbered = labels.str.replace(r"\d+", "", regex=True).nunique() == 1
    if table.has("task") or table.has("step") or is_known or not table.has("run"):
        return table
    sizes = rows["score"].abs().groupby(rows["run"]).mean()
    is_varied = sizes.max() > WIDE_SCALES * sizes.min() and not labels.str.isdigit().all()
    if name == KEY and not is_numbered:
        if _explained(rows["score"], rows["method"]) > _explained(rows["score"], rows["run"]):
            raise InputError(
                f"{table.source} does not say which level holds the methods. For "
                f"{rows['method'].iloc[0]} and the other outer keys add --across methods, and for "
                f"{labels.iloc[0]} and the other inner keys --across tasks."
            )
    elif not (is_varied and _explained(rows["score"], rows["run"]) > 0.8):
        return table
    return as_tasks(table)


def as_tasks(table: ResultTable) -> ResultTable:
    rows, name = table.rows.assign(task=table.rows["run"], run=""), table.names["run"]
    return _noted(table, f"took {name} as the task.", rows, task=name, run=None)


def _explained(scores: pd.Series, groups: pd.Series) -> float:
    """The share of the variance of the ranks that lies between the groups."""
    ranks = scores.rank()
    total = float(np.var(ranks.to_numpy()))
    return (
        float(np.var(ranks.groupby(groups).transform("mean").to_numpy())) / total if total else 0.0
    )


def _with_curves_found(table: ResultTable) -> ResultTable:
    rows = table.rows
    if table.has("run") or len(rows) < 2:
        return table
    series = rows.groupby(["method", "task"], sort=False)
    if not table.has("step"):
        trend = partial(_has_trend, level=SURE_TREND, may_be_sorted=not table.has("episode"))
        is_learning = any(trend(own.to_numpy()) for _, own in series["score"])
        name = table.names.get("episode", "row")
        return _ordered(table, name, "since the scores drift") if is_learning else table
    counts = (series["step"].diff().dropna() == 1).all() and series.size().max() <= FEW_ITERATIONS
    if not counts or table.names["step"].casefold() != "iteration":
        return table
    if any(_has_trend(own.to_numpy(), 0.1, may_be_sorted=False) for _, own in series["score"]):
        return table
    rows = rows.assign(run=rows["step"].astype(int).astype(str), step=np.nan)
    note = "took its few iterations, which show no trend, as repetitions."
    return _noted(table, note, rows, run=table.names["step"], step=None)


def _has_trend(scores: Floats, level: float, *, may_be_sorted: bool) -> bool:
    changes = np.diff(scores)
    is_sorted = (changes >= 0).all() or (changes <= 0).all()
    if len(np.unique(scores)) <= 3 or (may_be_sorted and is_sorted):
        return False
    trend = stats.kendalltau(np.arange(len(scores)), scores)
    return bool(trend.pvalue < level and abs(trend.statistic) > 0.15)


def _ordered(table: ResultTable, name: str, reason: str) -> ResultTable:
    rows = table.rows
    steps = pd.to_numeric(rows["episode"], errors="coerce")
    if steps.isna().any():
        steps = rows.groupby(["method", "task", "run"]).cumcount() + 1
    note = f"took the {name}s in their order as a learning curve, {reason}."
    return _noted(
        table, note, rows.assign(step=steps.astype(float), episode=""), step=name, episode=None
    )


def _with_runs_from_names(table: ResultTable) -> ResultTable:
    rows = table.rows
    parts = {name: words.SEEDED.fullmatch(name) for name in rows["method"].unique()}
    is_one_run_each = table.has("step") or not rows.duplicated(["method", "task"]).any()
    matches = {name: match for name, match in parts.items() if match}
    if len(matches) < len(parts) or not is_one_run_each or rows.duplicated(KEYS).any():
        return table
    if not 1 < len({match[1] for match in matches.values()}) < len(parts):
        return table
    method, run = ({name: match[at] for name, match in matches.items()} for at in (1, 2))
    rows = rows.assign(method=rows["method"].map(method), run=rows["method"].map(run))
    return _noted(table, "took the number in each name as its run.", rows, run="number")


def _with_unique_keys(table: ResultTable) -> ResultTable:
    rows = table.rows
    if not any(map(table.has, ("run", "episode", "step"))) or not rows.duplicated(KEYS).any():
        return _checked_for_timesteps(table)
    for name, cells in table.spare.items():
        repeats = 2 * cells.nunique() <= len(cells)
        if repeats and not rows[KEYS].assign(spare=cells).duplicated().any():
            refuse_factor(table.source, str(name), cells.iloc[0])
    if not table.has("run"):
        return _with_restarts(table)
    is_copy = rows.duplicated([*KEYS, "score"])
    if is_copy.any():
        note = f"{is_copy.sum():,} rows repeat others, and count once."
        table = replace(_noted(table, note, rows[~is_copy]), spare=table.spare[~is_copy])
    twice = table.rows[table.rows.duplicated(KEYS)]
    if len(twice) and not (table.has("step") or table.has("episode")):
        raise InputError(
            f"{table.source}: {twice['method'].iloc[0]} has the {table.names['run']} "
            f"{twice['run'].iloc[0]!r} more than once, and such rows are not independent. "
            "Score each by its mean with --at mean, or by its last row with --at last."
        )
    return table


def _checked_for_timesteps(table: ResultTable) -> ResultTable:
    if table.has("step") and words.subject(table.names.get("episode", "")) in words.EPISODES:
        rows = table.rows
        same = (rows[KEYS[:3]] == rows[KEYS[:3]].shift()).all(axis=1)
        if (same & (rows["step"].diff() < 0) & (rows["episode"] != rows["episode"].shift())).any():
            raise InputError(
                f"{table.source}: {table.names['step']} starts again in every episode. "
                f"Give one score an episode, or add --ignore {table.names['step']}."
            )
    return table


def _with_restarts(table: ResultTable) -> ResultTable:
    rows, key = table.rows, "step" if table.has("step") else "episode"
    counter, groups = pd.to_numeric(rows[key], errors="coerce"), [rows["method"], rows["task"]]
    changes = counter.groupby(groups).diff()
    if counter.isna().any() or (changes == 0).mean() > 0.1:
        raise InputError(
            f"{table.source} has several scores for one {table.names[key]}, and does not say "
            "whether they are of one run. Add a column that names the run."
        )
    # A log that was resumed from a checkpoint goes back too, but not to its beginning.
    first, last = (counter.groupby(groups).transform(end) for end in ("min", "max"))
    restarts = (changes < 0) & (counter <= first + 0.05 * (last - first))
    rows = rows.assign(run=restarts.groupby(groups).cumsum().astype(str))
    is_redone = rows.duplicated(KEYS, keep="last")
    note = f"told its runs apart where {table.names[key]} starts again."
    return replace(
        _noted(table, note, rows[~is_redone], run=RESTART), spare=table.spare[~is_redone]
    )


def refuse_factor(source: str, name: str, example: str) -> NoReturn:
    raise InputError(
        f"{source}: the rows differ by {name}, and cannot be pooled. Choose some, as in --where "
        f"{name}={example}, or give {name} a role with --task-column, --step-column or --by."
    )


def is_factor(units: pd.DataFrame, cells: pd.Series) -> bool:
    """Whether a spare column is a part of the design: all methods meet its values, which matter."""
    levels = cells.nunique()
    if not 2 <= levels <= len(cells) / 2 or units["method"].nunique() < 2:
        return False
    counts = units.groupby([cells, units["method"]]).size().unstack(fill_value=0)
    if (counts.nunique(axis=1) == 1).mean() < 0.8:
        return False
    within = units.groupby(["method", "task"])["score"].rank(pct=True)
    share, freedom = _explained(within, cells), len(cells) - levels
    ratio = share / max(1 - share, 1e-12) * freedom / (levels - 1)
    return share > 0.5 and stats.f.sf(ratio, levels - 1, freedom) < SURE_FACTOR


def period_of(scores: Floats) -> int:
    """After how many scores the same ones come again. Round numbers may do so by design."""
    for period in np.flatnonzero(scores == scores[0])[1:4].tolist():
        first = scores[:period]
        is_exact = period > 2 and any(float(f"{s:.4g}") != float(f"{s:.12g}") for s in first[:50])
        if is_exact and len(scores) >= 2 * period and (scores[period:] == scores[:-period]).all():
            return int(period)
    return len(scores)
