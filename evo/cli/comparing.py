"""The command that compares."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evo
from evo.cli.flags import Episodes, Jobs, Json, Opponent, Real, Set, Units, task_options


def compare(
    entrants: Annotated[
        list[str], Argument(help="Players or score files; NAME='runs/a-*' for a group of runs.")
    ],
    task: Annotated[str | None, Option(help="By default the players' own.")] = None,
    options: Set = None,
    units: Units = None,
    opponent: Opponent = None,
    real: Real = False,
    episodes: Episodes = None,
    seed: Annotated[int, Option(help="Picks the games.")] = 0,
    paired: Annotated[
        bool | None, Option("--paired/--unpaired", help="By default as the data allows.")
    ] = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="For losses or times.")
    ] = False,
    column: Annotated[str | None, Option(help="The files' column of scores.")] = None,
    by: Annotated[str | None, Option(help="The column that names the method.")] = None,
    ids: Annotated[list[str] | None, Option("--id", help="A column to pair by.")] = None,
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    out: Annotated[Path | None, Option(help="A new folder; by default under reports/.")] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Test players or score files against each other, and write a report."""
    from evo.cli.output import monitoring, print_outcome

    with monitoring():
        result = evo.compare(
            *entrants,
            task=task,
            options=task_options(options, units),
            opponent=opponent or (),
            real=real,
            episodes=episodes,
            seed=seed,
            paired=paired,
            lower_is_better=lower_is_better,
            column=column,
            by=by,
            ids=ids or (),
            alpha=alpha,
            out=out,
            jobs=jobs,
        )
    figures = {
        "paired": result.paired,
        "pairs": [asdict(pair) for pair in result.pairs],
        "means": {sample.name: sample.scores.mean() for sample in result.samples},
    }
    print_outcome(result.report, result.path, figures, json=json, tables=2)


COMMANDS = (compare,)
