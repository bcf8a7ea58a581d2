"""The commands that train."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

import evo
from evo import flags
from evo.cli.loading import load_charts
from evo.cli.parsing import keywords, taking
from evo.flags import Json, RunPath, TaskName


@taking(*flags.OF_TRAINING["anneal"])
def anneal(task: TaskName, json: Json = False, **given: Any) -> None:
    """Train a policy by simulated annealing."""
    _train(evo.anneal, task, given, json)


@taking(*flags.OF_TRAINING["evolve"])
def evolve(task: TaskName, json: Json = False, **given: Any) -> None:
    """Train a policy with any optimizer."""
    _train(evo.evolve, task, given, json)


@taking(*flags.OF_TRAINING["baseline"])
def baseline(task: TaskName, json: Json = False, **given: Any) -> None:
    """Tune a decision tree, for networks to be compared with."""
    _train(evo.baseline, task, given, json)


@taking(flags.budget, flags.own_fight)
def resume(
    run: RunPath,
    task: Annotated[str | None, Option(help="Your own task, which a run does not hold.")] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Go on with any stopped job, or extend a run by a further budget."""
    _train(evo.resume, run, given | {"task": task}, json)


def report(run: RunPath, json: Json = False) -> None:
    """Draw a run's report again."""
    from evo.cli.output import print_json

    load_charts()
    path = evo.report(run)
    if json:
        print_json({"report": path})
    else:
        print(f"Report: {path}")


def _train(start: Callable[..., Any], subject: object, given: dict[str, Any], json: bool) -> None:
    from evo.cli.results import run_and_print

    run_and_print(start, subject, keywords(given), json, has_epochs=True)


COMMANDS = (anneal, evolve, baseline, resume, report)
