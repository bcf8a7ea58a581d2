"""The replay of a user's compiled game."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.arenas.compiled import CompiledArena
from evo.arenas.rendering import notes_of
from evo.arenas.scores import Context
from evo.engine import simultaneous
from evo.errors import InputError
from evo.policies.policy import Policy
from evo.recording.clips import Clip, Renderer, seated_result
from evo.recording.pictures import drawn
from evo.recording.shapes import Drawing
from evo.support.user_code import shown
from evo.tasks.own.replays import clips

MOST_RECORDED_BYTES = 200_000_000


def compiled_renderer(draw: Callable[[Any], Drawing] | None) -> Renderer:
    if not (draw is None or callable(draw)):
        raise InputError(f"A game's draw must be a function of (state), not {shown(draw)}.")
    return Renderer(clips.SCRIPTS, partial(_render, draw))


def _render(
    draw: Callable[[Any], Drawing] | None,
    arena: CompiledArena,
    policy: Policy,
    seed: int,
    context: Context,
) -> Clip:
    game = arena.game
    turns = game.seats if game.simultaneous else 1  # The engine's steps for one of the game's.
    frame_bytes = turns * (game.state_dtype.itemsize + 4 * len(game.observations))
    most_frames = min(clips.MOST_FRAMES, max(MOST_RECORDED_BYTES // frame_bytes, 1))
    trajectory = arena.trajectory(policy, seed, context, most_frames * turns)
    states, first = trajectory.states[::turns], trajectory.first_step // turns
    notes = notes_of(arena, policy, trajectory, trajectory.steps // turns)
    pictures = _last_pictures(draw, states, first) if draw else []
    if pictures:
        first, states = first + len(states) - len(pictures), states[-len(pictures) :]
    score = states["score"].reshape(len(states), -1)[:, trajectory.seat]
    result = f"{seated_result(trajectory)}, from seat {trajectory.seat}" if arena.seats > 1 else ""
    clip = Clip(trajectory.score, {"score": score}, {}, notes, first, result=result)
    clip = clips.with_few_observations(clip)
    if pictures:
        return replace(clip, pictures=pictures)
    hidden = simultaneous.FIELDS if game.simultaneous else ()
    names = [name for name in (*game.results, *game.fields) if name not in hidden]
    fields = {path: own for name in names for path, own in _numbers(name, states[name])}
    return clips.with_charts(clip, fields)


def _last_pictures(draw: Callable[[Any], Drawing], states: NDArray[Any], first: int) -> list[str]:
    pictures: list[str] = []
    room = clips.MOST_PICTURE_BYTES
    while room > 0 and len(pictures) < len(states):
        index = len(states) - 1 - len(pictures)
        pictures.append(drawn(draw, first + index, _plain(states[index])))
        room -= len(pictures[-1])
    return pictures[::-1]


def _plain(value: Any) -> Any:
    """Python's own numbers do not overflow, and a namespace has no `size` to hide a field."""
    if isinstance(value, np.ndarray):
        return value.copy().view(np.recarray) if value.dtype.names else value.copy()
    if names := value.dtype.names:
        return SimpleNamespace(**{name: _plain(value[name]) for name in names})
    return value.item()


def _numbers(name: str, values: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    for member in values.dtype.names or ():
        yield from _numbers(f"{name}.{member}", values[member])
    if values.dtype.kind == "c":
        yield from ((f"{name}.real", values.real), (f"{name}.imag", values.imag))
    elif values.dtype.kind != "V":
        yield name, values
