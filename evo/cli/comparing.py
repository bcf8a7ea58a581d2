"""The command that compares."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import evo
from evo.cli.loading import load
from evo.cli.parsing import taking, task_options
from evo.flags import Episodes, Jobs, Json, Normalize, Opponent, Real, Set, Units


def _tables(
    at: Annotated[
        str | None, Option(help="A curve's score: last (default), mean or a step.")
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Only these rows.")
    ] = None,
    sheet: Annotated[str | None, Option(help="A workbook's sheet.")] = None,
    column: Annotated[str | None, Option(help="The column of the scores.")] = None,
    by: Annotated[list[str] | None, Option(help="A column that names the method.")] = None,
    ids: Annotated[
        list[str] | None, Option("--id", help="A column that names the run or pair.")
    ] = None,
    task_column: Annotated[str | None, Option(help="The column that names the task.")] = None,
    step_column: Annotated[str | None, Option(help="The axis of learning curves.")] = None,
    episode_column: Annotated[str | None, Option(help="It counts a run's test episodes.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column without a role.")] = None,
    across: Annotated[
        str | None, Option(help="The columns of numbers are methods, tasks, runs or steps.")
    ] = None,
) -> None: ...


@taking(_tables)
def compare(
    entrants: Annotated[
        list[str], Argument(help="Players or result files; NAME='runs/a-*' for a group of runs.")
    ],
    task: Annotated[str | None, Option(help="By default the players' own.")] = None,
    options: Set = None,
    units: Units = None,
    opponent: Opponent = None,
    real: Real = False,
    episodes: Episodes = None,
    seed: Annotated[int, Option(help="Picks the games.")] = 0,
    seeds: Annotated[
        int | None, Option(help="Train one run's method and the tree this often.")
    ] = None,
    paired: Annotated[
        bool | None, Option("--paired/--unpaired", help="By default as the data allows.")
    ] = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="For losses or times.")
    ] = False,
    normalize: Normalize = None,
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    out: Annotated[Path | None, Option(help="A new folder; by default under reports/.")] = None,
    jobs: Jobs = None,
    json: Json = False,
    **reading: Any,
) -> None:
    """Test players or results against each other, and write a report."""
    from evo.cli.output import monitoring, print_outcome

    load("seaborn")  # with pandas and scipy.stats, which the tests need too
    with monitoring():
        result = evo.compare(
            *entrants,
            task=task,
            options=task_options(options, units),
            opponent=opponent or (),
            real=real,
            episodes=episodes,
            seed=seed,
            seeds=seeds,
            paired=paired,
            lower_is_better=lower_is_better,
            normalize=normalize,
            alpha=alpha,
            out=out,
            jobs=jobs,
            **reading,
        )
    means = result.tables["means"]
    figures = {
        "compared": result.report.lead,
        "unit": result.verdicts.evidence.design.unit,
        "paired": result.paired,
        "pairs": [asdict(pair) for pair in result.pairs],
        "means": {sample.name: sample.scores.mean() for sample in result.samples},
        "tasks": {task: own.dropna().to_dict() for task, own in means.iterrows() if task},
        "aggregates": result.aggregates,
    }
    print_outcome(
        result.report, result.path, figures, json=json, tables=2 + bool(result.aggregates)
    )


COMMANDS = (compare,)
