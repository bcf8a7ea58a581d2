"""Watch players, and export them."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from evo import exporting
from evo.api.players import Opponents, Player, TaskOptions, fresh_seeds, load, name_all, seat_all
from evo.errors import InputError, look_up
from evo.listing import Listing
from evo.policies.parts import Reader
from evo.policies.policy import Policy
from evo.records import write_atomically
from evo.studies.replay.page import MOST_PLAYERS, replay_page
from evo.tasks import TaskSpec
from evo.training.folder import RunFolder, free_path

logger = logging.getLogger(__name__)


class Replay(NamedTuple):
    path: Path
    scores: dict[str, float]


def watch(
    *players: Player,
    task: TaskSpec | None = None,
    options: TaskOptions | None = None,
    opponent: Opponents = (),
    seed: int = 0,
    episode: int = 1,
    out: str | Path | None = None,
    start: int | None = None,
    seconds: float = 8,
) -> Replay:
    """Write a replay of the game that `evaluate` plays as this `episode` of this `seed`.

    If `out` ends in .gif, it gets that many `seconds` from the frame `start`, or else the last.
    """
    if not 1 <= len(players) <= MOST_PLAYERS:
        raise InputError(f"A replay shows 1 to {MOST_PLAYERS} players, not {len(players)}.")
    path = new_file(out, "replay", ".html")
    policies, listing = seat_all(players, task, options, opponent)
    named = dict(zip(name_all(players), policies, strict=True))
    html, scores = replay_of(named, listing, seed, episode)
    write_replay(html, path, start, seconds)
    return Replay(path, scores)


def replay_of(
    players: Mapping[str, Policy], listing: Listing, seed: int = 0, episode: int = 1
) -> tuple[str, dict[str, float]]:
    """The page, and each player's score."""
    arena, game = listing.arena, int(fresh_seeds(seed, episode, "episode")[-1])
    if listing.stage is None:
        raise InputError(f"{arena.id.name} has no replay. Only the built-in games have artwork.")
    shoot = listing.stage.shoot
    takes = {name: shoot(arena, own, game, listing.context) for name, own in players.items()}
    title = f"{arena.id.name}: {', '.join(players)}"
    caption = f"Episode {episode:,} of seed {seed}, as the engine played it."
    html = replay_page(title, caption, listing.stage.script, takes, arena.interface.actions)
    return html, {name: take.score for name, take in takes.items()}


def leave_replay(folder: RunFolder, policy: Policy, listing: Listing) -> None:
    """For a run's report to link to, if its game has artwork."""
    if listing.stage:
        write_replay(replay_of({folder.path.name: policy}, listing)[0], folder.replay)


def write_replay(html: str, path: Path, start: int | None = None, seconds: float = 8) -> None:
    content = html.encode()
    if path.suffix.lower() == ".gif":
        from evo.studies.replay.gif import replay_gif

        content = replay_gif(html, start, seconds)
    _write(path, content)


def _console(policy: Policy) -> str:
    from evo.tasks.dino.chrome.page import console_snippet

    return console_snippet(policy)


_FORMATS: dict[str, tuple[str, Callable[[Policy], str | bytes]]] = {
    "python": (".py", exporting.as_python),
    "js": (".js", exporting.as_javascript),
    "c": (".c", exporting.as_c),
    "onnx": (".onnx", exporting.as_onnx),
    "console": (".js", _console),
}


def export(
    player: Player,
    format: str | None = None,
    *,
    task: str | None = None,
    out: str | Path | None = None,
) -> Path:
    """Write a policy as one file that needs nothing of evo. By default `out` tells the format."""
    if format is None:
        fitting = (name for name, (suffix, _) in _FORMATS.items() if str(out).endswith(suffix))
        if not (format := next(fitting, "") if out else "python"):
            raise InputError(f"The name {out} tells no format. Give --format {'|'.join(_FORMATS)}.")
    suffix, convert = look_up("format", format, _FORMATS)
    path, policy = new_file(out, "policy", suffix), load(player, task)
    content = convert(policy)
    for decision, part in policy.parts.items():
        if not isinstance(part, Reader):
            logger.warning("The decision %s is left out: its %s stays in evo.", decision, part)
    _write(path, content if isinstance(content, bytes) else content.encode())
    return path


def new_file(out: str | Path | None, stem: str, suffix: str) -> Path:
    if out is None:
        return free_path(Path(), stem, suffix)
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Choose another --out, or delete it.")
    return Path(out)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
