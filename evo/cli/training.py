"""The commands that train."""

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import evo
from evo.cli import flags
from evo.cli.flags import Json, RunPath, keywords, taking

if TYPE_CHECKING:
    from evo.api import Run

TaskName = Annotated[str, Option(help="A name from `evo tasks`.", show_default=False)]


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


@taking(flags.budget)
def resume(run: RunPath, json: Json = False, **given: Any) -> None:
    """Go on with a stopped run, or extend one by a further budget."""
    _train(evo.resume, run, given, json)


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
    result, test = run.result, run.test
    if json:
        print_json(
            {
                "run": run.path,
                "policy": run.folder.policy,
                "report": run.folder.report,
                "test": {"mean": test.mean, "std": test.std, "episodes": test.episodes},
                **result.model_dump(include={"steps", "seconds", "epochs", "failed", "metrics"}),
            }
        )
    else:
        print_report(run.report)
        print(f"Report: {run.folder.report}")
        print(f"Next:   evo evaluate {shlex.quote(str(run.path))}")


COMMANDS = (anneal, resume, report)
