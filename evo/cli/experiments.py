"""The commands that train many runs."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import evo
from evo.cli import flags
from evo.cli.flags import Json, Method, TaskName, keywords, taking

if TYPE_CHECKING:
    from evo.api import SearchResult


@taking(flags.budget, flags.run, flags.network)
def search(
    task: TaskName,
    method: Method = None,
    sampler: Annotated[str, Option(help="grid, random or optuna.")] = "optuna",
    trials: Annotated[int | None, Option(help="By default 20, or the whole grid.")] = None,
    space: Annotated[Path | None, Option(help="A TOML file of the settings to vary.")] = None,
    batch: Annotated[int, Option(help="Trials that Optuna draws and runs together.")] = 4,
    json: Json = False,
    **given: Any,
) -> None:
    """Search for good hyperparameters. The budget is that of one trial."""
    own = {"method": method, "sampler": sampler, "trials": trials, "space": space, "batch": batch}
    run_search(evo.search, task, given | own, json)


def run_search(
    start: Callable[..., "SearchResult"], subject: object, given: dict[str, Any], json: bool
) -> None:
    from evo.cli.output import monitoring, print_json, print_report

    with monitoring():
        found = start(subject, **keywords(given))
    report = found.path / "report.html"
    if json:
        winner = {"run": found.winner.path, "test": found.winner.test.as_json()}
        figures = {"best": found.best, "trials": len(found.trials), "command": found.command}
        print_json({"report": report, "study": found.path / "optuna.db", **figures, **winner})
    else:
        print_report(found.report)
        print(f"Report: {report}")


COMMANDS = (search,)
