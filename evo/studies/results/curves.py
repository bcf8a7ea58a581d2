"""Learning curves: one value for each run, and their chart."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from evo.errors import InputError
from evo.reports.charts import bands
from evo.reports.document import Chart
from evo.studies.comparison.samples import listed
from evo.training.folder import RunFolder

RUN = ["method", "task", "run"]
FINISHED_SHARE = 0.9
"""Of the steps of its method's longest run. Logs seldom end on the very same step."""
REACHED_SHARE = 0.99
POINTS, MOST_CHARTS = 200, 6

type At = str | float | None
"""`last`, `mean` or a step. None is `last`, if the runs end together."""


def read_at(at: object) -> At:
    if at is None or str(at).casefold() in ("last", "mean"):
        return None if at is None else str(at).casefold()
    try:
        if math.isfinite(step := float(str(at).replace(",", ""))):
            return step
    except ValueError:
        pass
    raise InputError(f"Invalid --at {at!r}: give last, mean or a step.")


def finished(curves: pd.DataFrame, at: At, step: str) -> tuple[pd.DataFrame, list[str]]:
    """Without the runs that stop short, and notes on them."""
    ends = curves.groupby(RUN, sort=False)["step"].max()
    methods = [ends.index.get_level_values(key) for key in ("method", "task")]
    longest = ends.groupby(methods).transform("max")
    is_short = ends < (REACHED_SHARE * at if isinstance(at, float) else FINISHED_SHARE * longest)
    short_share = is_short.groupby(methods).transform("mean")
    if isinstance(at, float) and (short_share == 1).any():
        raise InputError(
            f"No run of {methods[0][short_share == 1][0]} reaches {step} {at:,.10g}. "
            f"Give --at {longest.min():.10g} or less."
        )
    if not isinstance(at, float) and (is_short.groupby(methods[0]).mean() > 0.5).any():
        if at is None:
            raise InputError(
                f"The runs end at different {step}s, {ends.min():,.10g} to {ends.max():,.10g}. "
                f"Compare them at one, as with --at {ends.min():.10g}. If each one is finished, "
                "give --at last."
            )
        is_short[:] = False
    notes = []
    if is_short.any():
        names = [
            f"{' '.join(filter(None, key))} ({end:,.10g})"
            for key, end in zip(ends.index[is_short], ends[is_short], strict=True)
        ]
        notes.append(f"Left out as unfinished, with their last {step}: {listed(names)}.")
    reach = longest.groupby(methods).max()
    if (
        not isinstance(at, float)
        and (reach < FINISHED_SHARE * reach.groupby(level=1).transform("max")).any()
    ):
        notes.append(
            f"The methods end at different {step}s, so this includes the longer training. "
            f"--at {reach.min():.10g} compares them at an equal one."
        )
    is_kept = ~pd.MultiIndex.from_frame(curves[RUN]).isin(ends.index[is_short])
    return curves[is_kept], notes


def value_at(curves: pd.DataFrame, at: At) -> pd.Series:
    """By run. The curves are in the order of their steps."""
    if isinstance(at, float):
        reached = curves[curves["step"] <= at]
        if reached.groupby(RUN).ngroups < curves.groupby(RUN).ngroups:
            raise InputError(f"Some runs have no score yet at {at:,.10g}. Give a later --at.")
        curves = reached
    scores = curves.groupby(RUN, sort=False)["score"]
    return scores.mean() if at == "mean" else scores.last()


def curves_of_runs(folders: Mapping[tuple[str, str, str], RunFolder]) -> pd.DataFrame:
    """The champions' validation scores where they change, by method, task and run."""
    curves = []
    for key, folder in folders.items():
        rows = ((epoch["steps"], epoch["best"]) for epoch in folder.epochs())
        curve = pd.DataFrame(np.fromiter(rows, (float, 2)), columns=["step", "score"])
        curve = curve[np.isfinite(curve["score"])]
        is_level = (curve["score"].diff() == 0) & (curve["score"].diff(-1) == 0)
        curves.append(curve[~is_level].assign(**dict(zip(RUN, key, strict=True))))
    return pd.DataFrame(pd.concat(curves, ignore_index=True), columns=[*RUN, "step", "score"])


def curve_charts(curves: pd.DataFrame, axis_names: tuple[str, str]) -> Iterator[Chart]:
    tasks = list(curves.groupby("task", sort=False))
    note = "The median of the runs, in a band that holds their middle half."
    if len(tasks) > MOST_CHARTS:
        note += f" These are the first {MOST_CHARTS} of {len(tasks)} tasks; --where shows others."
    for task, own in tasks[:MOST_CHARTS]:
        yield curve_chart(own, f"{task}: " * bool(task) + "Learning curves", axis_names, note)


def curve_chart(curves: pd.DataFrame, title: str, axis_names: tuple[str, str], note: str) -> Chart:
    grid = np.unique(curves["step"])
    grid = grid if len(grid) <= POINTS else np.linspace(grid[0], grid[-1], POINTS)
    lines = {
        str(method): np.array(
            [
                np.interp(grid, run["step"], run["score"], np.nan, np.nan)
                for _, run in runs.groupby("run", sort=False)
            ]
        )
        for method, runs in curves.groupby("method", sort=False)
    }
    step, score = axis_names
    return bands(grid, lines, title, (step, f"{score} (median)"), note)
