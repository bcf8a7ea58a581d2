"""Watch players."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evo.api.players import Opponents, Player, TaskOptions, fresh_seeds, name_all, seat_each
from evo.arenas.scores import against_text
from evo.errors import InputError
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.reports.replay.page import MOST_PLAYERS, remarks_of, replay_page
from evo.support.folders import new_file, write_file
from evo.tasks import TaskSpec
from evo.training.folder import RunFolder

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
    seated = seat_each(players, task, options, opponent)
    html, scores, remarks = replay_of(
        dict(zip(name_all(players), seated, strict=True)), seed, episode
    )
    for remark in remarks:
        logger.warning(remark)
    write_replay(html, path, start, seconds)
    return Replay(path, scores)


def replay_of(
    players: Mapping[str, tuple[Policy, TaskDefinition]],
    seed: int = 0,
    episode: int = 1,
    report: str = "",
) -> tuple[str, dict[str, float], list[str]]:
    """The page, each player's score, and the page's remarks."""
    _, definition = next(iter(players.values()))
    arena, game = definition.arena, int(fresh_seeds(seed, episode, "episode")[-1])
    if definition.renderer is None:
        raise InputError(f"{arena.id.name} has no replay, since it has no steps to show.")
    render = definition.renderer.render
    clips = {
        name: render(place.arena, own, game, place.context)
        for name, (own, place) in players.items()
    }
    title = f"{arena.id.name}: {', '.join(players)}"
    rivals = definition.context.opponent_names
    against = against_text(rivals) * (len(rivals) == 1)  # Of a mixture, the result says who played.
    caption = f"Episode {episode:,} of seed {seed}{against}, as the engine played it."
    script = definition.renderer.script
    html = replay_page(title, caption, script, clips, arena.interface.actions, report)
    return html, {name: clip.score for name, clip in clips.items()}, remarks_of(clips.values())


def leave_replay(folder: RunFolder, policy: Policy, definition: TaskDefinition) -> None:
    """For a run's report to link to, if its task is a game."""
    if not (renderer := definition.renderer):
        return
    quick = renderer._replace(render=renderer.render_for_runs or renderer.render)
    try:
        players = {folder.path.name: (policy, replace(definition, renderer=quick))}
        html = replay_of(players, report=folder.report.name)[0]
    except Exception as error:
        if not definition.is_editable:
            raise
        # A slip in a user's `draw` must not cost a finished run its report.
        logger.warning("The run has no replay. %s", error)
    else:
        write_replay(html, folder.replay)


def write_replay(html: str, path: Path, start: int | None = None, seconds: float = 8) -> None:
    content = html.encode()
    if path.suffix.lower() == ".gif":
        from evo.reports.replay.gif import replay_gif

        content = replay_gif(html, start, seconds)
    write_file(path, content)
