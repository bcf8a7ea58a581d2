"""The flags that several commands share. The command line offers them, and reports quote them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int | None, Option(help="Cores to use; all by default. No effect on the result.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A task's option.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
Device = Annotated[str | None, Option(help="cpu, or cuda for an NVIDIA card.")]
TaskName = Annotated[
    str,
    Option(
        help="A name from `evo tasks`, gym:ID, FILE.py:NAME or MODULE:NAME.", show_default=False
    ),
]
Preset = Annotated[str | None, Option(help="Named settings; evo tasks NAME lists them.")]
Opponent = Annotated[
    list[str] | None, Option(metavar="PLAYER", help="For the other seats; may be repeated.")
]
Real = Annotated[bool, Option("--real", help="Play the real game that the task imitates.")]
Units = Annotated[Path | None, Option(help="A unit table; short for --set units=FILE.")]
Fight = Annotated[
    str | None, Option(metavar="FILE.py:NAME", help="Your own fight(first, second, seed).")
]
FightCommand = Annotated[
    str | None, Option(metavar="COMMAND", help="Your own fight, as a program of JSON lines.")
]
Space = Annotated[
    str | None,
    Option(metavar="FILE", help="A function's named parameters; short for --set space=FILE."),
]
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
    device: Device = None,
) -> None: ...


CODE_OPTIONS = ("fight", "fight_command")
"""The options of a task that run code, and so are never taken from a saved file."""


def own_fight(fight: Fight = None, fight_command: FightCommand = None) -> None: ...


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
    chains: Annotated[int | None, Option(help="Searches side by side, culled to one.")] = None,
    tune: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Any other training setting.")
    ] = None,
) -> None: ...


def network(
    preset: Preset = None,
    hidden: Annotated[str | None, Option(help="Layer widths, as in 16,16; 0 for none.")] = None,
    activation: Annotated[str | None, Option(help="tanh, relu or sigmoid.")] = None,
    bias: Annotated[bool | None, Option("--bias/--no-bias", help="Give units biases.")] = None,
    memory: Annotated[int | None, Option(help="Recurrent units, zero at first.")] = None,
    step: Annotated[float | None, Option(help="Deviation of the first moves.")] = None,
) -> None: ...


def cooling(
    schedule: Annotated[
        str | None, Option(help="exponential, geometric, hyperbolic or boltzmann.")
    ] = None,
    t0: Annotated[float | None, Option(help="First temperature; by default it is scaled.")] = None,
    rate: Annotated[
        float | None, Option(help="Cooling an epoch (exponential, hyperbolic).")
    ] = None,
    alpha: Annotated[float | None, Option(help="Factor between plateaus (geometric).")] = None,
    plateau: Annotated[int | None, Option(help="Epochs a plateau (geometric).")] = None,
) -> None: ...


def optimizer(
    method: Annotated[
        str | None, Option(help="anneal, genetic, cmaes, es or random; by default they race.")
    ] = None,
) -> None: ...


def function(space: Space = None) -> None: ...


def tree(
    depth: Annotated[int | None, Option(help="The most tests on a path.")] = None,
    distill: Annotated[
        str | None, Option(metavar="PLAYER", help="Start from a tree fitted to this player.")
    ] = None,
    preset: Preset = None,
) -> None: ...


def trials(
    sampler: Annotated[str, Option(help="grid, random or optuna.")] = "optuna",
    trials: Annotated[int | None, Option(help="By default 20, or the whole grid.")] = None,
    space: Annotated[
        Path | None,
        Option(help="A TOML file of the settings to vary. A function's own: --set space=FILE."),
    ] = None,
    batch: Annotated[int, Option(help="Trials that Optuna draws and runs together.")] = 4,
) -> None: ...


OF_TRAINING: dict[str, tuple[Callable[..., None], ...]] = {
    "anneal": (cooling, budget, run, network, function, own_fight),
    "evolve": (optimizer, budget, run, network, function, own_fight),
    "baseline": (tree, budget, run),
    "search": (optimizer, trials, budget, run, network),
}
"""The commands that take any further setting by --tune, with their groups of flags."""
