"""The logs of particular tools, put in terms that the roles of columns can be read from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evo.errors import InputError, unknown
from evo.spreadsheets.frames import sheet_of
from evo.spreadsheets.readers.json_tables import INNER, OUTER
from evo.spreadsheets.selecting import selected
from evo.spreadsheets.sheet import Sheet
from evo.studies.results import vocabulary as words
from evo.studies.results.roles import Roles, column_named
from evo.studies.results.vocabulary import stem
from evo.training.tally import Epoch

MONITOR_WINDOW = 100  # episodes, as in Stable-Baselines3's ep_rew_mean
TRIALS = "trial"
"""Names the steps of a search, which is finished whenever its owner says so."""


def in_common_terms(sheet: Sheet, roles: Roles, *, lower_is_better: bool) -> tuple[Sheet, Roles]:
    names = set(sheet.names)
    if sheet.names[:3] == ["r", "l", "t"]:
        return _monitor(sheet, roles)
    if {"number", "value", "state"} <= names:
        return _optuna(sheet, roles, lower_is_better)
    if INNER in names:
        return sheet, _nested_lists(sheet, roles)
    if names == set(Epoch._fields):
        return sheet, Roles(roles.column or "best", step_column=roles.step_column or "steps")
    if any(name.endswith("__MIN") for name in names):
        return _weights_and_biases(sheet, roles)
    return _one_metric(_finished_runs(sheet)), roles


def _rewritten(sheet: Sheet, columns: dict[str, object], note: str) -> Sheet:
    new = sheet_of(pd.DataFrame(columns).reset_index(drop=True), str(sheet.path))
    return replace(new, notes=[*sheet.notes, f"{sheet.path}: {note}"])


def _nested_lists(sheet: Sheet, roles: Roles) -> Roles:
    if roles.across == "steps":
        return Roles(ids=[OUTER], step_column=INNER)
    if roles.across == "tasks":
        return Roles(ids=[OUTER], task_column=INNER)
    raise InputError(
        f"{sheet.path} holds a list for each run. If each is a learning curve, add --across steps; "
        "if it has a score for each task, --across tasks."
    )


def _monitor(sheet: Sheet, roles: Roles) -> tuple[Sheet, Roles]:
    name, order = roles.column or "r", np.argsort(sheet.numbers(2), kind="stable")
    scores = pd.Series(sheet.numbers(column_named(sheet, name), {"true": 1, "false": 0})[order])
    columns: dict[str, object] = {
        "step": sheet.numbers(1)[order].cumsum(),
        name: scores.rolling(MONITOR_WINDOW, min_periods=1).mean(),
    }
    note = f"a Monitor file is one run, scored by the mean of its last {MONITOR_WINDOW} episodes."
    return _rewritten(sheet, columns, note), Roles(name, step_column="step")


def _optuna(sheet: Sheet, roles: Roles, lower_is_better: bool) -> tuple[Sheet, Roles]:
    cells = dict(zip(sheet.names, sheet.columns, strict=True))
    if "MINIMIZE" in cells.get("direction", ()) and not lower_is_better:
        raise InputError(f"{sheet.path} holds a study that minimizes. Add --lower-is-better.")
    complete = sheet.only(
        [at for at, state in enumerate(cells["state"]) if "COMPLETE" in state.upper()]
    )
    if not complete.row_numbers:
        raise InputError(f"{sheet.path} has no complete trial.")
    if roles.by:  # The trials of one search learn from each other, whatever groups them.
        named = {stem(name) for name in sheet.names}
        if not named & {"seed", "run", "study", "sampler", *words.METHODS}:
            raise InputError(f"{sheet.path} is one search, whose trials are not independent.")
    trials = pd.DataFrame(dict(zip(complete.names, complete.columns, strict=True)))
    trials["value"] = complete.numbers(column_named(sheet, roles.column or "value"))
    trials[TRIALS] = complete.numbers(sheet.names.index("number"))
    if not trials[TRIALS].duplicated().any():  # It may be sorted by value.
        trials = trials.sort_values(TRIALS)
    known = {"seed", "sampler", *words.RUNS, *words.METHODS, *words.TASKS}
    given = {*roles.by, *roles.ids, roles.task_column}
    keys = [name for name in sheet.names if stem(name) in known or name in given]
    keys = [name for name in keys if trials[name].nunique() > 1]
    if not keys:  # Searches that were pasted below each other
        trials["_search"] = (trials[TRIALS].diff() <= 0).cumsum()
    searches = trials.groupby(keys or "_search")["value"]
    best = searches.cummin() if lower_is_better else searches.cummax()
    columns = {**{name: trials[name] for name in (*keys, TRIALS)}, "best value": best}
    note = "a search is one run, scored by its best complete trial."
    return _rewritten(sheet, dict(columns), note), roles._replace(
        column="best value", step_column=TRIALS
    )


def _weights_and_biases(sheet: Sheet, roles: Roles) -> tuple[Sheet, Roles]:
    """A chart's export: the axis, and then `RUN - METRIC` with its bands for each line."""
    lines: dict[str, dict[str, int]] = {}
    for at, name in enumerate(sheet.names):
        run, dash, metric = name.rpartition(" - ")
        if dash and not metric.endswith(("__MIN", "__MAX")) and not metric.startswith("_"):
            lines.setdefault(metric, {})[run] = at
    metric = roles.column or _chosen(sheet, list(lines), "--column ")
    if metric not in lines:
        raise unknown(f"metric of {sheet.path}:", metric, lines)
    steps = sheet.numbers(0)
    curves = [
        pd.DataFrame({"method": run, "step": steps, metric: sheet.numbers(at)}).dropna()
        for run, at in lines[metric].items()
    ]
    note = "each line of the chart is one run. Export grouped runs ungrouped, to test them."
    columns = {str(name): column for name, column in pd.concat(curves, ignore_index=True).items()}
    return _rewritten(sheet, dict(columns), note), Roles(metric, ["method"], step_column="step")


def _chosen(sheet: Sheet, metrics: list[str], flag: str) -> str:
    best = 0 if len(metrics) == 1 else words.best_score(metrics)
    if best is None:
        raise InputError(
            f"{sheet.path} holds the metrics {metrics[:12]}, which cannot be pooled. "
            f"Choose one, as in {flag}{metrics[0] if metrics else 'NAME'}"
        )
    return metrics[best]


def _one_metric(sheet: Sheet) -> Sheet:
    has_values = any(stem(name) in words.SCORES for name in sheet.names)
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        metrics = list(dict.fromkeys(cells)) if words.subject(name) in words.METRICS else []
        if len(metrics) > 1 and (has_values or stem(name) != "tag"):
            metric = _chosen(sheet, metrics, f"--where {name}=")
            note = f"{sheet.path}: took the rows of {metric}; --where {name}=NAME takes others."
            sheet = selected(sheet, [(name, metric)], column_named)
            return replace(sheet, notes=[*sheet.notes, note])
    return sheet


def _finished_runs(sheet: Sheet) -> Sheet:
    """Experiment trackers give each run a state."""
    if any(stem(name) in words.EPISODES for name in sheet.names):  # There a failure is a result.
        return sheet
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        states = (
            {cell.casefold() for cell in set(cells)} if stem(name) in ("state", "statu") else set()
        )
        if states & words.FINISHED and states & words.UNFINISHED:
            rows = [at for at, cell in enumerate(cells) if cell.casefold() not in words.UNFINISHED]
            unfinished = " or ".join(sorted(states & words.UNFINISHED))
            left_out = len(cells) - len(rows)
            note = f"{sheet.path}: left out {left_out:,} rows whose {name} is {unfinished}."
            return replace(sheet.only(rows), notes=[*sheet.notes, note])
    return sheet
