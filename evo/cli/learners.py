"""The command for online learners."""

from typing import Annotated

from typer import Option

import evo
from evo import flags
from evo.cli.parsing import keywords


def learn(
    task: Annotated[str, Option(help="A game with rewards for learners.")] = "tanks",
    method: Annotated[str | None, Option(help="q (default) or sarsa.")] = None,
    layers: Annotated[str | None, Option(help="multi (default) or single.")] = None,
    profiler: Annotated[
        bool | None, Option("--profiler/--no-profiler", help="Fit the rewards to the opponent.")
    ] = None,
    games: Annotated[int | None, Option(help="Games to learn from; 500 by default.")] = None,
    trace: Annotated[float | None, Option(help="The λ of TD(λ); 0 for no traces.")] = None,
    rate: Annotated[float | None, Option(help="The learning rate.")] = None,
    discount: Annotated[float | None, Option(help="For each step of a layer.")] = None,
    exploration: Annotated[float | None, Option(help="The first chance of a random act.")] = None,
    opponent: flags.Opponent = None,
    options: flags.Set = None,
    seed: flags.Seed = None,
    init: flags.Init = None,
    out: flags.Out = None,
    jobs: flags.Jobs = None,
    json: flags.Json = False,
) -> None:
    """Learn tables from game to game, by Q-learning or SARSA."""
    given = {name: value for name, value in locals().items() if name not in ("task", "json")}
    from evo.cli.output import monitoring, print_outcome
    from evo.reports.summary import summarize

    with monitoring():
        learned = evo.learn(task, **keywords(given))
    test = summarize(learned.test.values[0]).as_json() | {"win_rate": learned.test.win_rate}
    figures = {"run": learned.path, "policy": learned.path / "policy.json", "test": test}
    figures["steps"] = learned.played.steps
    print_outcome(learned.report, learned.path / "report.html", figures, json=json)


COMMANDS = (learn,)
