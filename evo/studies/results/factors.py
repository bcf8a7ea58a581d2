"""Columns without a role that split the rows, which therefore must not be pooled."""

import shlex
from typing import NoReturn

import numpy as np
import pandas as pd
from scipy import stats

from evo.errors import InputError
from evo.studies.results.table import KEYS, ResultTable

SURE_FACTOR = 1e-3  # a p-value, low enough to leave sound tables alone
MOST_LEVELS_IN_A_RUN = 20


def refuse_factor(source: str, name: str, example: str) -> NoReturn:
    raise InputError(
        f"{source}: the rows differ by {name}, and cannot be pooled. Choose some, as in --where "
        f"{shlex.quote(f'{name}={example}')}, or give {name} a role with --task-column, "
        "--step-column, --by or, if it names independent runs, --id."
    )


def refuse_factors(source: str, units: pd.DataFrame, spare: pd.DataFrame) -> None:
    for name, cells in spare.reset_index(drop=True).items():
        if cells.notna().all() and _is_factor(units, cells):
            refuse_factor(source, str(name), cells.iloc[0])


def refuse_factors_within_runs(source: str, rows: pd.DataFrame, spare: pd.DataFrame) -> None:
    """Among the rows that are averaged into one point. Unlike an outcome, all points share it."""
    points = rows.groupby(["method", "task", "run", "step"], sort=False).ngroup()
    few = spare.loc[:, spare.nunique() <= MOST_LEVELS_IN_A_RUN]
    refuse_factors(source, rows.assign(method=points), few)


def refuse_settings_under_seeds(table: ResultTable) -> None:
    """Where the runs that share a seed, here its `episode`s, differ by a setting."""
    seeds = [table.rows[key] for key in KEYS[:3]]
    for name, cells in table.spare.items():
        runs = cells.groupby([*seeds, table.rows["episode"]])
        is_setting = runs.nunique().max() == 1 and 2 * cells.nunique() <= runs.ngroups
        if is_setting and cells.groupby(seeds).nunique().median() > 1:
            refuse_factor(table.source, str(name), cells.iloc[0])


def _is_factor(units: pd.DataFrame, cells: pd.Series) -> bool:
    """Whether a spare column is a part of the design: all methods meet its values, which matter."""
    levels = cells.nunique()
    if not 2 <= levels <= len(cells) / 2 or units["method"].nunique() < 2:
        return False
    counts = units.groupby([cells, units["method"]]).size().unstack(fill_value=0)
    if (counts.nunique(axis=1) == 1).mean() < 0.8:
        return False
    within = units.groupby(["method", "task"])["score"].rank(pct=True)
    share, freedom = explained(within, cells), len(cells) - levels
    ratio = share / max(1 - share, 1e-12) * freedom / (levels - 1)
    return bool(share > 0.5 and stats.f.sf(ratio, levels - 1, freedom) < SURE_FACTOR)


def explained(scores: pd.Series, groups: pd.Series) -> float:
    """The share of the variance of the ranks that lies between the groups."""
    ranks = scores.rank()
    total = float(np.var(ranks.to_numpy()))
    return (
        float(np.var(ranks.groupby(groups).transform("mean").to_numpy())) / total if total else 0.0
    )
