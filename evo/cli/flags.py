"""Flags that several commands share, and the parsing of their values."""

import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from evo.errors import InputError

F = TypeVar("F", bound=Callable[..., None])

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int | None, Option(help="Cores to use; all by default. No effect on the result.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A task's option.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
TaskName = Annotated[
    str,
    Option(
        help="A name from `evo tasks`, gym:ID, FILE.py:NAME or MODULE:NAME.", show_default=False
    ),
]
Method = Annotated[
    str | None, Option(help="anneal, genetic, cmaes, es or random; by default the task's best.")
]
Opponent = Annotated[
    list[str] | None, Option(metavar="PLAYER", help="For the other seats; may be repeated.")
]
Real = Annotated[bool, Option("--real", help="Play the real game that the task imitates.")]
Units = Annotated[Path | None, Option(help="A unit table; short for --set units=FILE.")]
Seed = Annotated[int | None, Option(help="Fixes the result; 0 by default.")]
Out = Annotated[Path | None, Option(help="A new folder; by default under runs/.")]
Init = Annotated[str | None, Option(metavar="PLAYER", help="Start from this player.")]
OwnTask = Annotated[str | None, Option(help="By default the player's own.")]
PlayerName = Annotated[str, Argument(help="A run folder, a policy file or a built-in player.")]
Episodes = Annotated[int | None, Option(help="Games to play; 1,000, or fewer in a browser.")]
Normalize = Annotated[
    str | None, Option(metavar="FILE", help="A table of task, low and high; or LOW,HIGH for all.")
]
RunPath = Annotated[Path, Argument(help="A run folder.")]


def budget(
    epochs: Annotated[int | None, Option(help="Budget in epochs.")] = None,
    steps: Annotated[int | None, Option(help="Budget in game steps.")] = None,
    time: Annotated[str | None, Option(help="Budget by the clock: 60s, 10m, 2h.")] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None: ...


def run(
    options: Set = None,
    units: Units = None,
    seed: Seed = None,
    out: Out = None,
    init: Init = None,
    opponent: Annotated[
        list[str] | None, Option(metavar="PLAYER", help="Any player, or self; may be repeated.")
    ] = None,
    fixed: Annotated[
        list[str] | None,
        Option("--fix", metavar="DECISION=PLAYER", help="Leave a decision to a player."),
    ] = None,
    noise: Annotated[
        float | None, Option(help="Start with random choices, of this temperature.")
    ] = None,
    objective: Annotated[str | None, Option(help="mean, mean-std, median or worst.")] = None,
    target: Annotated[float | None, Option(help="Stop at this validation score.")] = None,
    population: Annotated[int | None, Option(help="Candidates an epoch.")] = None,
    episodes: Annotated[int | None, Option(help="Games a candidate plays an epoch.")] = None,
    chains: Annotated[int | None, Option(help="Independent searches, culled to one.")] = None,
    tune: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Any other training setting.")
    ] = None,
) -> None: ...


def network(
    preset: Annotated[str | None, Option(help="Named settings, such as dino's 'paper'.")] = None,
    hidden: Annotated[str | None, Option(help="Layer widths, as in 16,16; 0 for none.")] = None,
    activation: Annotated[str | None, Option(help="tanh, relu or sigmoid.")] = None,
    bias: Annotated[bool | None, Option("--bias/--no-bias", help="Give units biases.")] = None,
    step: Annotated[float | None, Option(help="Deviation of the first moves.")] = None,
) -> None: ...


def taking(*groups: Callable[..., None]) -> Callable[[F], F]:
    """Give a command the flags of these groups, which it receives in its `**flags`."""

    def extend(command: F) -> F:
        functions: tuple[Callable[..., None], ...] = (command, *groups)
        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for function in functions
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind != parameter.VAR_KEYWORD
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {entry.name: entry.annotation for entry in parameters}
        return command

    return extend


def keywords(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as the API's keywords."""
    given = {name: value for name, value in flags.items() if value is not None}
    if "options" in flags:
        given["options"] = task_options(flags["options"], given.pop("units", None))
    if "fixed" in given:
        given["fixed"] = pairs(given["fixed"])
    if "hidden" in given:
        given["hidden"] = _widths(given["hidden"])
    tuned = pairs(given.pop("tune", None))
    for name in tuned.keys() & {*flags, "task", "method", "callbacks"}:
        raise InputError(f"--tune does not set {name}; see --help for its own flag.")
    return given | tuned


def task_options(texts: Iterable[str] | None, units: Path | None) -> dict[str, Any]:
    return pairs(texts) | ({"units": str(units)} if units else {})


def pairs(texts: Iterable[str] | None) -> dict[str, Any]:
    """KEY=VALUE texts. A value is read as JSON if it is JSON, and otherwise stays text."""
    values = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"Write {text!r} as KEY=VALUE.")
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            parsed = value
        values[key.strip().replace("-", "_")] = parsed
    return values


def _widths(text: str) -> tuple[int, ...]:
    try:
        widths = tuple(int(width) for width in text.split(","))
    except ValueError:
        raise InputError(f"Invalid --hidden {text!r}: write widths as in 16,16.") from None
    return () if widths == (0,) else widths
