"""The commands that train."""

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import evo
from evo.cli import flags
from evo.cli.experiments import run_search
from evo.cli.flags import Json, Method, RunPath, TaskName, keywords, taking
from evo.errors import InputError

if TYPE_CHECKING:
    from evo.api import Run


@taking(flags.budget, flags.run, flags.network)
def anneal(
    task: TaskName,
    schedule: Annotated[
        str | None, Option(help="exponential, geometric, hyperbolic or boltzmann.")
    ] = None,
    t0: Annotated[float | None, Option(help="First temperature; by default it is scaled.")] = None,
    rate: Annotated[
        float | None, Option(help="Cooling an epoch (exponential, hyperbolic).")
    ] = None,
    alpha: Annotated[float | None, Option(help="Factor between plateaus (geometric).")] = None,
    plateau: Annotated[int | None, Option(help="Epochs a plateau (geometric).")] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Train a policy by simulated annealing."""
    cooling = {"schedule": schedule, "t0": t0, "rate": rate, "alpha": alpha, "plateau": plateau}
    _train(evo.anneal, task, given | cooling, json)


@taking(flags.budget, flags.run, flags.network)
def evolve(task: TaskName, method: Method = None, json: Json = False, **given: Any) -> None:
    """Train a policy with any optimizer."""
    _train(evo.evolve, task, given | {"method": method}, json)


@taking(flags.budget)
def resume(
    run: RunPath,
    task: Annotated[str | None, Option(help="Your own task, which a run does not hold.")] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Go on with a stopped run or search, or extend a run by a further budget."""
    if (run / "search.json").exists():
        if any(given[limit] is not None for limit in ("epochs", "steps", "time")):
            raise InputError("A search keeps its trials' budget. Resume it without one.")
        run_search(evo.resume_search, run, given | {"task": task}, json)
    else:
        _train(evo.resume, run, given | {"task": task}, json)


def report(run: RunPath, json: Json = False) -> None:
    """Draw a run's report again."""
    from evo.cli.output import print_json

    path = evo.report(run)
    if json:
        print_json({"report": path})
    else:
        print(f"Report: {path}")


def _train(start: Callable[..., "Run"], subject: object, given: dict[str, Any], json: bool) -> None:
    from evo.cli.output import monitoring, print_json, print_report

    with monitoring() as monitor:
        run = start(subject, callbacks=[monitor], **keywords(given))
    if json:
        print_json(
            {
                "run": run.path,
                "policy": run.folder.policy,
                "report": run.folder.report,
                "test": run.test.as_json(),
                **run.result.model_dump(
                    include={"steps", "seconds", "epochs", "failed", "metrics"}
                ),
            }
        )
    else:
        print_report(run.report)
        print(f"Report: {run.folder.report}")
        own = ["--task", run.policy.task.name] if run.policy.task.source else []
        print(f"Next:   {shlex.join(['evo', 'evaluate', str(run.path), *own])}")


COMMANDS = (anneal, evolve, resume, report)
