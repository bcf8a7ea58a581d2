"""The commands that look at tasks and players."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

from typer import Argument, Exit, Option

import evo
from evo import flags
from evo.cli.parsing import keywords, pairs, task_options
from evo.errors import InputError
from evo.flags import Cluster, Episodes, Jobs, Json, Opponent, OwnTask, PlayerName, Real, Set, Units


def evaluate(
    player: PlayerName,
    task: OwnTask = None,
    options: Set = None,
    units: Units = None,
    fight: flags.Fight = None,
    fight_command: flags.FightCommand = None,
    opponent: Opponent = None,
    real: Real = False,
    visible: Annotated[
        bool, Option("--visible", help="--real in a window, at real speed.")
    ] = False,
    episodes: Episodes = None,
    seed: Annotated[int, Option(help="Picks the games.")] = 0,
    exploit: Annotated[
        bool, Option("--exploit", help="Train a fresh opponent against the player.")
    ] = False,
    steps: Annotated[int | None, Option(help="Its budget; by default the task's.")] = None,
    out: Annotated[Path | None, Option(help="Its folder; by default under runs/.")] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    device: flags.Device = None,
    json: Json = False,
) -> None:
    """Score a player on fresh games, or see how well an opponent can learn to beat it."""
    own = {"options": options, "units": units, "fight": fight, "fight_command": fight_command}
    shared = keywords(own) | {"task": task, "seed": seed}
    shared |= {"episodes": episodes, "jobs": jobs, "cluster": cluster, "device": device}
    if exploit and (opponent or real or visible):
        raise InputError(
            "--exploit trains its own opponent, in evo's game. Drop --opponent and --real."
        )
    if exploit:
        _exploit(player, shared | {"steps": steps, "out": out}, json)
    elif steps is not None or out:
        raise InputError(
            "--steps and --out are for --exploit. --episodes sets the number of games."
        )
    else:
        _score(
            player, shared | {"opponent": opponent or (), "real": real, "visible": visible}, json
        )


def _exploit(player: str, given: dict[str, Any], json: bool) -> None:
    from evo.cli.output import monitoring, print_json
    from evo.support.folders import task_flags
    from evo.support.shell import evo_command

    with monitoring() as monitor:
        found = evo.exploit(player, **given, callbacks=[monitor])
    if not json:
        flags = task_flags(found.run.policy.task.name)
        watch = evo_command("watch", found.run.path, "--opponent", player, *flags)
        print(*found.findings, f"Watch it: {watch}", sep="\n")
        return

    def figures(played: evo.Evaluation) -> dict[str, Any]:
        return played.summary.as_json() | played.metrics | {"win_rate": played.win_rate}

    print_json(
        {
            "task": found.exploiter.task,
            "findings": found.findings,
            "run": found.run.path,
            "steps": found.run.result.steps,
            "exploiter": figures(found.exploiter),
            "itself": figures(found.itself),
            "scripts": {name: figures(own) for name, own in found.scripts.items()},
        }
    )


def _score(player: str, given: dict[str, Any], json: bool) -> None:
    from evo.arenas.scores import against_text
    from evo.cli.output import monitoring, print_json
    from evo.reports.summary import cut_text, figures_text, number
    from evo.training.result import in_json

    with monitoring():
        played = evo.evaluate(player, **given)
    summary, metrics = played.summary, played.metrics
    if json:
        figures = {"mean": in_json(summary.mean), "std": summary.std, "seconds": played.seconds}
        print_json(
            {
                "task": played.task,
                **figures,
                **metrics,
                "seeds": played.seeds.tolist(),
                "scores": [in_json(score) for score in played.scores.tolist()],
            }
        )
        return
    subject = f"{player} on {played.task}{against_text(played.opponents)}{cut_text(metrics)}"
    print(f"{subject}: mean {summary}, deviation {number(summary.std, summary.margin)}.")
    if metrics := ({"win_rate": played.win_rate} if played.opponents else {}) | metrics:
        print(f"With {figures_text(metrics)}.")


def tasks(
    name: Annotated[str | None, Argument(help="Describe this task in full.")] = None,
    options: Set = None,
    units: Units = None,
    json: Json = False,
) -> None:
    """List the tasks, or describe one, with what each observation means."""
    from evo.cli.output import print_json

    described = evo.describe_tasks(name, task_options(options, units))
    if json:
        print_json({"tasks": described})
        return
    for task in described:
        print(f"{task.pop('name'):<14}{task.pop('summary')}")
        if name:
            _print_details(task)


def _print_list(heading: str, entries: Iterable[str]) -> None:
    text = f"{heading}: {', '.join(entries) or 'none'}"
    print(fill(text, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False))


def _print_details(task: dict[str, Any]) -> None:
    task["options"] = [f"{key} ({meaning})" for key, meaning in task["options"].items()]
    for heading in ("observations", "actions", "options", "presets", "players"):
        _print_list(heading, task[heading])
    for seen, own in groupby(task["decisions"], task["decisions"].get):
        if seen != task["observations"]:
            _print_list(f"a new policy's inputs for {', '.join(own)}", dict.fromkeys(seen or ()))
    if meanings := task["meanings"]:
        print("  meanings:")
    for key, meaning in meanings.items():
        print(f"    {key:<{max(map(len, meanings))}}  {meaning}")


def check(
    task: Annotated[str, Argument(help="FILE.py:NAME, MODULE:NAME, gym:ID or a built-in task.")],
    options: Set = None,
    space: flags.Space = None,
    json: Json = False,
) -> None:
    """Test a task's shapes, determinism and independence of batches, and time a compiled game."""
    from evo.cli.output import monitoring, print_json

    with monitoring():
        checks = evo.check(task, pairs(options) | ({"space": space} if space else {}))
    passed = not any(entry.fault for entry in checks)
    speed = checks[-1].speed
    if json:
        listed = [{"name": name, "fault": fault} for name, fault, _ in checks]
        print_json({"passed": passed, "checks": listed, "speed": speed and speed._asdict()})
    else:
        for name, fault, _ in checks:
            print(f"FAILED  {name}: {fault}" if fault else f"ok      {name}")
        if speed:
            print(
                f"\nKernel: {speed.kernel}. {float(f'{speed.steps_per_second:.2g}'):,.0f} steps a "
                f"second on one core, with {speed.weights:,} untrained weights."
            )
            if speed.obstacles:
                print("None of this is a fault. It only costs speed:")
            for obstacle in speed.obstacles:
                print(f"- {obstacle}")
    raise Exit(0 if passed else 1)


def setup(
    what: Annotated[str, Argument(help="showdown: the real simulator behind combat.")],
) -> None:
    """Install a real game into your cache folder."""
    print(f"Installed in {evo.setup(what)}")


COMMANDS = (evaluate, tasks, check, setup)
