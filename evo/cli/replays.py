"""The commands that show and ship a player."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evo
from evo.cli.parsing import task_options
from evo.flags import Json, Opponent, OwnTask, PlayerName, Set, Units


def watch(
    players: Annotated[list[str], Argument(help="One or more, who then meet the same game.")],
    task: OwnTask = None,
    options: Set = None,
    units: Units = None,
    opponent: Opponent = None,
    seed: Annotated[int, Option(help="Picks the games, as in evo evaluate.")] = 0,
    episode: Annotated[int, Option(help="Which of them.")] = 1,
    out: Annotated[Path | None, Option(help="A new .html or .gif file.")] = None,
    start: Annotated[
        int | None, Option(help="A GIF's first frame; by default it ends the game.")
    ] = None,
    seconds: Annotated[float, Option(help="A GIF's length.")] = 8,
    json: Json = False,
) -> None:
    """Write a replay of one game, as a page or a GIF."""
    from evo.cli.output import monitoring, print_json
    from evo.reports.summary import number

    with monitoring():
        replay = evo.watch(
            *players,
            task=task,
            options=task_options(options, units),
            opponent=opponent or (),
            seed=seed,
            episode=episode,
            out=out,
            start=start,
            seconds=seconds,
        )
    if json:
        print_json({"replay": replay.path, "scores": replay.scores})
        return
    for name, score in replay.scores.items():
        print(f"{name} scores {number(score)}.")
    print(f"Replay: {replay.path}")


def export(
    player: PlayerName,
    format: Annotated[
        str | None,
        Option(help="python, js, mjs, c, csharp, onnx, onnx-masked, or console for chrome://dino."),
    ] = None,
    task: OwnTask = None,
    out: Annotated[Path | None, Option(help="A new file.")] = None,
    json: Json = False,
) -> None:
    """Write a policy as one file that needs nothing of evo."""
    from evo.cli.output import monitoring, print_json

    with monitoring():
        path = evo.export(player, format, task=task, out=out)
    if json:
        print_json({"file": path})
    else:
        print(f"Exported: {path}")


COMMANDS = (watch, export)
