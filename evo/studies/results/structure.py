"""What the rows of a result table show beyond its names: curves, restarts, tasks and repeats."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evo.errors import InputError
from evo.spreadsheets.readers.json_tables import KEY
from evo.studies.results import vocabulary as words
from evo.studies.results.drift import (
    SURE_TREND,
    has_trend,
    is_grid,
    is_serial,
    is_sorted,
    runs_drift,
)
from evo.studies.results.factors import explained, refuse_factor, refuse_settings_under_seeds
from evo.studies.results.headers import methods_with_runs
from evo.studies.results.roles import Roles
from evo.studies.results.table import KEYS, ResultTable
from evo.support.arrays import Floats

RESTART = "restart"
"""Names the runs that are told apart where the step starts again."""
FEW_ITERATIONS, FEWEST_POINTS = 10, 3
WIDE_SCALES = 10


def settled(table: ResultTable, roles: Roles, *, has_pairing: bool, has_at: bool) -> ResultTable:
    """With one row for each key. Nothing is inferred that the flags have said."""
    table = _with_runs_under_seeds(_with_runs_from_names(table))
    if not roles.episode_column:
        table = _with_training_episodes_found(table)
    if not (has_pairing or roles.ids or roles.episode_column or roles.step_column):
        table = _with_curves_found(_with_tasks_found(table))
    if has_at and not table.has("step"):
        table = _ordered(table, table.names.get("episode", "row"), "since --at is given")
    # Names such as A_0 tell runs only of curves, which may have been found by now.
    return _with_unique_keys(_with_runs_from_names(table))


def _noted(table: ResultTable, note: str, rows: pd.DataFrame, **names: str | None) -> ResultTable:
    """A name of None takes that key away."""
    kept = {key: name for key, name in (table.names | names).items() if name is not None}
    return replace(table, rows=rows, names=kept, notes=[*table.notes, f"{table.source}: {note}"])


def _with_tasks_found(table: ResultTable) -> ResultTable:
    """Labels under an unknown heading are tasks, if their scores are of different sizes."""
    name, rows = table.names.get("run", "run"), table.rows
    is_id = {*words.words_in(name), words.subject(name)} & {"seed", *words.RUNS, *words.OTHER_IDS}
    is_known = is_id or words.names_a_seed(name)
    if table.has("task") or table.has("step") or is_known or not table.has("run"):
        return table
    labels = rows["run"].drop_duplicates()
    is_numbered = labels.str.replace(r"\d+", "", regex=True).nunique() == 1
    sizes = rows["score"].abs().groupby(rows["run"]).mean()
    is_varied = sizes.max() > WIDE_SCALES * sizes.min() and not labels.str.isdigit().all()
    if name == KEY and not is_numbered:
        if explained(rows["score"], rows["method"]) > explained(rows["score"], rows["run"]):
            raise InputError(
                f"{table.source} does not say which level holds the methods. For "
                f"{rows['method'].iloc[0]} and the other outer keys add --across methods, and for "
                f"{labels.iloc[0]} and the other inner keys --across tasks."
            )
    elif not (is_varied and explained(rows["score"], rows["run"]) > 0.8):
        return table
    return as_tasks(table)


def as_tasks(table: ResultTable) -> ResultTable:
    rows, name = table.rows.assign(task=table.rows["run"], run=""), table.names["run"]
    return _noted(table, f"took {name} as the task.", rows, task=name, run=None)


def _with_runs_under_seeds(table: ResultTable) -> ResultTable:
    """Runs that share a seed are one, unless there is no other seed and their scores differ."""
    rows, name = table.rows, table.names.get("episode", "")
    if words.subject(name) not in words.RUNS:
        return table
    if rows.groupby("method")["run"].nunique().max() > 1:
        refuse_settings_under_seeds(table)
        return table
    points = rows.groupby(["method", "task", "step"], dropna=False)["score"]
    if points.nunique().groupby("method").max().min() == 1:
        return table
    note = "its runs share a seed and yet differ, so each one counts."
    return _noted(table, note, rows.assign(run=rows["episode"], episode=""), run=name, episode=None)


def _with_training_episodes_found(table: ResultTable) -> ResultTable:
    rows, name = table.rows, table.names.get("episode", "")
    if table.has("step") or words.subject(name) not in words.EPISODES or words.names_a_test(name):
        return table
    numbers = np.sort(pd.to_numeric(rows["episode"].unique(), errors="coerce")).astype(float)
    # A log of every 1,000th episode may begin with the first.
    if (is_grid(numbers) or is_grid(numbers[1:])) and numbers[-1] - numbers[-2] > 1:
        return _ordered(table, name, "since their numbers rise by more than one")
    if table.has("run") and any(runs_drift(own) for _, own in rows.groupby(["method", "task"])):
        return _ordered(table, name, "since the scores drift")
    return table


def _with_curves_found(table: ResultTable) -> ResultTable:
    rows = table.rows
    if table.has("run") or len(rows) < 2:
        return table
    series = rows.groupby(["method", "task"], sort=False)
    if not table.has("step"):
        is_learning = any(
            has_trend(scores, SURE_TREND) and (table.has("episode") or not is_sorted(scores))
            for scores in (own.to_numpy() for _, own in series["score"])
        )
        name = table.names.get("episode", "row")
        if is_learning:
            return _ordered(table, name, "since the scores drift")
        if any(is_serial(own.to_numpy()) for _, own in series["score"]) and not table.has(
            "episode"
        ):
            raise InputError(
                f"{table.source}: each score resembles the one before it, as in learning curves "
                "that follow each other, so the rows are not independent. Add columns that name "
                "the run and the step, or --unpaired if they are independent."
            )
        return table
    counts = (series["step"].diff().dropna() == 1).all() and series.size().max() <= FEW_ITERATIONS
    if not counts or table.names["step"].casefold() != "iteration":
        return table
    if any(has_trend(own.to_numpy(), 0.1) for _, own in series["score"]):
        return table
    rows = rows.assign(run=rows["step"].astype(int).astype(str), step=np.nan)
    note = "took its few iterations, which show no trend, as repetitions."
    return _noted(table, note, rows, run=table.names["step"], step=None)


def _ordered(table: ResultTable, name: str, reason: str) -> ResultTable:
    rows = table.rows
    steps = pd.to_numeric(rows["episode"], errors="coerce")
    if steps.isna().any():
        steps = rows.groupby(["method", "task", "run"]).cumcount() + 1
    note = f"took the {name}s in their order as a learning curve, {reason}."
    note += f" Its last point is a single {name}, which is noisy; --at mean takes them all."
    return _noted(
        table, note, rows.assign(step=steps.astype(float), episode=""), step=name, episode=None
    )


def _with_runs_from_names(table: ResultTable) -> ResultTable:
    rows = table.rows
    parts = methods_with_runs(rows["method"].unique(), are_curves=table.has("step"))
    if not parts or rows.duplicated(KEYS).any():
        return table
    has_parts = table.has("step") or (table.has("episode") and not table.has("run"))
    if not has_parts and rows.duplicated(["method", "task"]).any():
        return table
    method, run = ({name: part[at] for name, part in parts.items()} for at in (0, 1))
    rows = rows.assign(method=rows["method"].map(method), run=rows["method"].map(run))
    return _noted(table, "took the number in each name as its run.", rows, run="number")


def _with_unique_keys(table: ResultTable) -> ResultTable:
    rows = table.rows
    keys = [key for key in KEYS if table.has(key)]
    if not table.has("run") and _are_stacked(rows):
        return _with_restarts(table)
    if not {"run", "episode", "step"}.intersection(keys) or not rows.duplicated(keys).any():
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


def _are_stacked(rows: pd.DataFrame) -> bool:
    """Whether whole curves follow each other, though no step comes twice. Shuffled rows do not."""
    steps, groups = rows["step"], [rows["method"], rows["task"]]
    falls = steps.groupby(groups).diff() < 0
    if not falls.any() or rows.duplicated(KEYS).any() or rows["episode"].ne("").any():
        return False
    lengths = steps.groupby([*groups, falls.groupby(groups).cumsum()]).size()
    return bool(_is_near_start(steps, groups)[falls].all() and lengths.min() >= FEWEST_POINTS)


def _is_near_start(counter: pd.Series, groups: list[pd.Series]) -> pd.Series:
    first, last = (counter.groupby(groups).transform(end) for end in ("min", "max"))
    return counter <= first + 0.05 * (last - first)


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
    restarts = (changes < 0) & _is_near_start(counter, groups)
    rows = rows.assign(run=restarts.groupby(groups).cumsum().astype(str))
    is_redone = rows.duplicated(KEYS, keep="last")
    note = f"told its runs apart where {table.names[key]} starts again."
    return replace(
        _noted(table, note, rows[~is_redone], run=RESTART), spare=table.spare[~is_redone]
    )


def period_of(scores: Floats) -> int:
    """After how many scores the same ones come again. Round numbers may do so by design."""
    for period in np.flatnonzero(scores == scores[0])[1:4].tolist():
        first = scores[:period]
        is_exact = period > 2 and any(float(f"{s:.4g}") != float(f"{s:.12g}") for s in first[:50])
        if is_exact and len(scores) >= 2 * period and (scores[period:] == scores[:-period]).all():
            return int(period)
    return len(scores)
