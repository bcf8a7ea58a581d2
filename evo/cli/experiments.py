"""The commands that train many runs."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import evo
from evo.cli import flags
from evo.cli.flags import Json, Method, TaskName, keywords, taking

if TYPE_CHECKING:
    from evo.api import SearchResult, StudyResult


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
    from evo.cli.output import monitoring, print_outcome

    with monitoring():
        found = start(subject, **keywords(given))
    figures = {"best": found.best, "trials": len(found.trials), "study": found.path / "optuna.db"}
    winner = {
        "command": found.command,
        "run": found.winner.path,
        "test": found.winner.test.as_json(),
    }
    print_outcome(found.report, found.path / "report.html", figures | winner, json=json)


def study(
    plan: Annotated[
        str,
        Argument(
            help="A TOML file, or dino-paper, cooling, bias, lineup-search, "
            "battler-thesis, pokemon or tank-general."
        ),
    ],
    out: Annotated[Path | None, Option(help="A new folder, or this study's to go on.")] = None,
    normalize: flags.Normalize = None,
    jobs: flags.Jobs = None,
    cluster: flags.Cluster = None,
    json: Json = False,
) -> None:
    """Train several methods over several seeds, and compare them."""
    run_study(
        evo.study,
        plan,
        {"out": out, "normalize": normalize, "jobs": jobs, "cluster": cluster},
        json,
    )


def run_study(
    start: Callable[..., "StudyResult"], subject: object, given: dict[str, Any], json: bool
) -> None:
    from evo.cli.output import monitoring, print_outcome

    with monitoring():
        result = start(subject, **keywords(given))
    pairs = [{"task": task, **asdict(pair)} for task, own in result.pairs.items() for pair in own]
    overall = [asdict(pair) for pair in result.overall]
    figures = {"pairs": pairs, "overall": overall, "aggregates": result.aggregates}
    print_outcome(result.report, result.path, figures, json=json)


COMMANDS = (search, study)
