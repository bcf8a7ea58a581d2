"""Record a game that is stepped in Python."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evo.arenas.python_games import PythonArena
from evo.arenas.python_stepping import PythonEpisode
from evo.policies.compiled.actor import Actor
from evo.policies.policy import Policy
from evo.recording.clips import Clip, Notes, control_names
from evo.support.arrays import Floats32
from evo.support.randomness import borrowed_globals, seed_globals
from evo.tasks.own.replays import clips


class _Frame(NamedTuple):
    step: int
    score: float
    picture: str
    fields: dict[str, float]
    seen: Floats32
    action: Any


def python_clip(
    arena: PythonArena,
    policy: Policy,
    seed: int,
    *,
    make: Callable[[], Any] | None = None,
    take_picture: Callable[[Any, int], str] | None = None,
    most_frames: int | None = None,
) -> Clip:
    """`make` replaces the arena's own. `take_picture` gets the environment and the step."""
    arena.admit(policy)
    first, most_frames = 0, most_frames or clips.MOST_FRAMES
    if take_picture and arena.episodes.max_steps > most_frames:
        # Pictures are slow, so the episode's length is found first, and only its end gets them.
        with _opened(arena.make) as environment:
            first = sum(1 for _ in _play(arena, policy, environment, seed)) - most_frames - 1
    frames, size = deque[_Frame](), 0
    with _opened(make or arena.make) as environment:
        for episode, action in _play(arena, policy, environment, seed):
            if episode.steps < first and action is not None:
                continue
            picture = take_picture(environment, episode.steps) if take_picture else ""
            fields = {} if take_picture else _public_numbers(getattr(environment, "game", None))
            seen = episode.seen[: clips.MOST_OBSERVATIONS].copy()
            frames.append(_Frame(episode.steps, episode.score, picture, fields, seen, action))
            size += len(picture)
            while len(frames) > most_frames + 1 or size - len(picture) > clips.MOST_PICTURE_BYTES:
                size -= len(frames.popleft().picture)
    return _clip_of(arena, list(frames))


@contextmanager
def _opened(make: Callable[[], Any]) -> Iterator[Any]:
    with borrowed_globals():
        seed_globals(0)  # as in training, for a constructor that draws a level
        environment = make()
        try:
            yield environment
        finally:
            getattr(environment, "close", lambda: None)()


def _play(
    arena: PythonArena, policy: Policy, environment: Any, seed: int
) -> Iterator[tuple[PythonEpisode, Any]]:
    """Pauses before each step with its action, and at the end with None."""
    actor = Actor(arena.interface, policy.parts, policy.vector[None], slots=1)
    actor.players[0] = 0
    episode = PythonEpisode(arena, environment, seed)
    while not (episode.over or episode.out_of_time):
        actor.seen[0], actor.legal[0] = episode.seen, episode.legal
        action = actor.actions()[0]
        yield episode, np.array(action).ravel() if arena.interface.controls else actor.chosen[0]
        episode.step(action)
    yield episode, None


def _public_numbers(game: object) -> dict[str, float]:
    attributes = getattr(game, "__dict__", {}).items()
    return {
        name: min(max(float(value), -1e38), 1e38)
        for name, value in attributes
        if isinstance(value, Real) and not name.startswith("_")
    }


def _clip_of(arena: PythonArena, frames: list[_Frame]) -> Clip:
    steps, scores, pictures, fields, seen, actions = zip(*frames, strict=True)
    notes = Notes(
        arena.interface.observations,
        (),
        np.array(steps[:-1], np.int64),
        np.array(seen)[:-1],
        np.array(actions[:-1]),
        control_names(arena.interface),
    )
    tracks = {"score": np.array(scores)}
    clip = clips.with_few_observations(Clip(scores[-1], tracks, {}, {"act": notes}, steps[0]))
    if pictures[0]:
        return replace(clip, pictures=pictures)
    columns = {name: np.array([own.get(name, np.nan) for own in fields]) for name in fields[-1]}
    return clips.with_charts(clip, tracks | columns)
