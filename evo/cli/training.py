"""The commands that train."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import evo
from evo.cli import flags
from evo.cli.experiments import run_search, run_study
from evo.cli.flags import Json, Method, RunPath, TaskName, keywords, taking
from evo.cli.lineups import run_mining
from evo.errors import InputError
from evo.shell import evo_command

if TYPE_CHECKING:
    from evo.api import Run
    from evo.policies.policy import Policy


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


@taking(flags.budget, flags.run)
def baseline(
    task: TaskName,
    depth: Annotated[int | None, Option(help="The most tests on a path.")] = None,
    distill: Annotated[
        str | None, Option(metavar="PLAYER", help="Start from a tree fitted to this player.")
    ] = None,
    preset: Annotated[str | None, Option(help="Dino's 'paper' is its threshold tree.")] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Tune a decision tree, for networks to be compared with."""
    _train(evo.baseline, task, given | {"depth": depth, "distill": distill, "preset": preset}, json)


@taking(flags.budget)
def resume(
    run: RunPath,
    task: Annotated[str | None, Option(help="Your own task, which a run does not hold.")] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Go on with a stopped run, search, study or mining, or extend a run by a further budget."""
    if not any(
        (run / plan).exists()
        for plan in ("search.json", "study.json", "thesis.json", "mining.json")
    ):
        _train(evo.resume, run, given | {"task": task}, json)
    elif any(given[limit] is not None for limit in ("epochs", "steps", "time")):
        raise InputError("Only a training run can be extended. Resume this without a budget.")
    elif (run / "search.json").exists():
        run_search(evo.resume_search, run, given | {"task": task}, json)
    elif (run / "mining.json").exists():
        run_mining(evo.resume_mining, run, {"jobs": given["jobs"]}, json)
    else:
        run_study(evo.resume_study, run, given, json)


def report(run: RunPath, json: Json = False) -> None:
    """Draw a run's report again."""
    from evo.cli.output import print_json

    path = evo.report(run)
    if json:
        print_json({"report": path})
    else:
        print(f"Report: {path}")


def _train(start: Callable[..., "Run"], subject: object, given: dict[str, Any], json: bool) -> None:
    from evo.cli.output import monitoring, print_outcome
    from evo.training.command import task_flags

    with monitoring() as monitor:
        run = start(subject, callbacks=[monitor], **keywords(given))
    figures: dict[str, object] = {"run": run.path, "policy": run.folder.policy}
    figures |= run.result.model_dump(include={"steps", "seconds", "epochs", "failed", "elo"})
    figures["test"] = {**run.test.as_json(), **run.result.metrics}
    print_outcome(run.report, run.folder.report, figures, json=json)
    if not json:
        verb = "compare" if _has_tree_baseline(run.policy) else "evaluate"
        print(f"Next:   {evo_command(verb, run.path, *task_flags(run.policy.task.name))}")


def _has_tree_baseline(policy: "Policy") -> bool:
    from evo.tasks import BUILT_IN

    is_network = next(iter(policy.parts.values())).kind == "mlp"
    # Only the sub-choices take no trees. Asking their listing would play all its games again.
    return is_network and BUILT_IN.get(policy.task.name) != "battler.choices"


COMMANDS = (anneal, evolve, baseline, resume, report)
