"""The commands for a designer's unit table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import evo
from evo.cli.parsing import keywords, pairs, taking
from evo.errors import InputError
from evo.flags import Cluster, Device, Fight, FightCommand, Jobs, Json

if TYPE_CHECKING:
    from evo.api import Odds

Names = Annotated[
    str, Argument(help='Unit names with commas between; quote one that has a "comma, inside".')
]


def table(
    units: Annotated[
        Path | None, Option(help="A CSV, TSV or xlsx table; by default the built-in one.")
    ] = None,
    columns: Annotated[
        list[str] | None, Option("--map", metavar="FIELD=COLUMN", help="As in attack=Might.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="They have no bearing on a fight.")
    ] = None,
    star: Annotated[
        int | None, Option(help="Which of stats such as 40/60/90; 1 by default.")
    ] = None,
    rules: Annotated[str | None, Option(help="random (the default), front or timed.")] = None,
    armor: Annotated[str | None, Option(help="subtract (the default) or percent.")] = None,
    fight: Fight = None,
    fight_command: FightCommand = None,
    fight_timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="For one fight of your own; 30 by default.")
    ] = None,
    seed: Annotated[int | None, Option(help="Fixes the result; 0 by default.")] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    device: Device = None,
) -> None: ...


def mining(
    size: Annotated[int | None, Option(help="Units in a lineup; 7 by default.")] = None,
    max_cost: Annotated[float | None, Option(help="The highest total cost.")] = None,
    max_level: Annotated[int | None, Option(help="The highest level of a unit.")] = None,
    copies: Annotated[int | None, Option(help="The most copies of a unit; 1 by default.")] = None,
    require: Annotated[list[str] | None, Option(metavar="NAMES", help="In every lineup.")] = None,
    ban: Annotated[list[str] | None, Option(metavar="NAMES", help="In no lineup.")] = None,
    tribes: Annotated[list[str] | None, Option(metavar="NAMES", help="Only their units.")] = None,
    rounds: Annotated[
        int | None, Option(help="Of searches for a best reply; up to 24 by default.")
    ] = None,
    opponents: Annotated[
        Path | None, Option(help="A file of lineups or a match log; by default the metagame.")
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Only these rows of it, as in round=7."),
    ] = None,
    fights: Annotated[int | None, Option(help="The budget.")] = None,
    out: Annotated[Path | None, Option(help="A new folder.")] = None,
) -> None: ...


def _keywords(given: dict[str, Any]) -> dict[str, Any]:
    given = keywords(given)
    names = {key: ",".join(given[key]) for key in ("require", "ban", "tribes") if key in given}
    if "columns" in given:
        given["columns"] = {field: str(name) for field, name in pairs(given["columns"]).items()}
    return given | names


@taking(table)
def fight(
    first: Names,
    second: Names,
    fights: Annotated[int | None, Option(help="By default 100,000, or 4,000 of your own.")] = None,
    log: Annotated[bool, Option("--log", help="Tell the first fight, blow by blow.")] = False,
    order: Annotated[bool, Option("--order", help="Find the first lineup's best order.")] = False,
    watch: Annotated[
        Path | None, Option(metavar="FILE", help="Replay the first fight, as .html or .gif.")
    ] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Give the odds of two lineups."""
    from evo.cli.output import monitoring, print_json
    from evo.tasks.battler.lineups.files import join_names

    if (is_own := bool(given["fight"] or given["fight_command"])) and log:
        raise InputError("Your own fight tells evo its result alone, so there is no --log.")
    with monitoring():
        result = evo.fight(
            first, second, fights=fights, order=order, watch=watch, **_keywords(given)
        )
    if json:
        figures = _figures(result.odds) | {"seconds": result.seconds, "notes": result.notes}
        if result.best_order:
            figures["best_order"] = {
                "units": result.best_order[0],
                **_figures(result.best_order[1]),
            }
        figures |= {"replay": watch} if watch else {}
        print_json(figures | ({"log": result.log} if log else {}))
        return
    odds = _in_words(result.odds, not is_own)
    print(*result.notes, *(result.log if log else ()), *odds, sep="\n")
    if watch:
        print(f"Replay: {watch}")
    if result.best_order:
        print(
            f"Best order: {join_names(result.best_order[0])}",
            *_in_words(result.best_order[1], not is_own),
            sep="\n",
        )


def _figures(odds: Odds) -> dict[str, Any]:
    intervals = {
        name: odds.interval(getattr(odds, name)) for name in ("win", "tie", "loss", "limit")
    }
    return odds._asdict() | {"intervals": intervals}


def _in_words(odds: Odds, has_damage: bool) -> list[str]:
    shares = [
        f"  {name:<6}{getattr(odds, name):7.2%}  (95% interval {low:.2%} to {high:.2%})"
        for name, (low, high) in _figures(odds)["intervals"].items()
        if name != "limit" or odds.limit
    ]
    if odds.limit:
        shares.append("  A limit stops a fight that does not end, which then has no result.")
    damage = f"  Expected damage: {odds.damage_dealt:.2f} dealt, {odds.damage_taken:.2f} taken."
    return [f"For the first lineup, over {odds.fights:,} fights:", *shares, *[damage] * has_damage]


@taking(table, mining)
def mine(
    top: Annotated[int | None, Option(help="Lineups to list; 10 by default.")] = None,
    method: Annotated[str | None, Option(help="genetic, anneal, climb or random.")] = None,
    screen: Annotated[
        bool | None, Option("--screen", help="Screen by the lineup evaluator.")
    ] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Find the lineups that dominate, and what beats them."""
    from evo.cli.results import run_and_print

    own = {"top": top, "method": method, "screen": screen}
    run_and_print(evo.mine, given.pop("units"), _keywords(given | own), json)


@taking(table, mining)
def balance(
    suggest: Annotated[bool, Option("--suggest", help="Write a better balanced table.")] = False,
    max_step: Annotated[
        float | None, Option(help="The share by which it may move a number; 0.25, or else by 1.")
    ] = None,
    adjust: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="The numbers that it may change.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="OLD_TABLE", help="Say what has changed since that table.")
    ] = None,
    fail_above: Annotated[
        float | None, Option(metavar="POINTS", help="Exit with 1 if anything is further out.")
    ] = None,
    bot: Annotated[
        str | None, Option(metavar="PLAYER", help="Show what it buys in the full game.")
    ] = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Rate each unit for its level or cost, and find what is dominant, dead or broken."""
    from evo.cli.results import run_and_print

    given |= {"suggest": suggest, "max_step": max_step, "adjust": adjust, "bot": bot}
    given |= {"against": against, "fail_above": fail_above}
    run_and_print(evo.balance, given.pop("units"), _keywords(given), json)


COMMANDS = (fight, mine, balance)
