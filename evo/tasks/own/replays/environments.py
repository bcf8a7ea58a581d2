"""The replay of a Gymnasium environment, by its own renderer where that works."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from evo.arenas.python_games import PythonArena
from evo.arenas.scores import Context
from evo.errors import InputError
from evo.policies.policy import Policy
from evo.recording.clips import Clip, Renderer
from evo.recording.pictures import image_picture, text_picture
from evo.tasks.own.replays.clips import MOST_FRAMES, SCRIPTS
from evo.tasks.own.replays.python import python_clip

MOST_FRAMES_BY_MODE = {"rgb_array": 2000, "ansi": MOST_FRAMES}
"""The better mode is first."""


class _RendererError(Exception):
    pass


def environment_renderer(sample: Any) -> Renderer:
    metadata = getattr(sample, "metadata", None) or {}
    modes = [mode for mode in MOST_FRAMES_BY_MODE if mode in metadata.get("render_modes", ())]
    # A renderer takes seconds and may need a display, which no run should have to wait for.
    unfilmed = partial(_unfilmed, ("evo watch adds the environment's own pictures.",) * bool(modes))
    return Renderer(SCRIPTS, partial(_render, modes, dict(metadata)), render_for_runs=unfilmed)


def _render(
    modes: list[str],
    metadata: Mapping[str, Any],
    arena: PythonArena,
    policy: Policy,
    seed: int,
    context: Context,
) -> Clip:
    remarks = () if modes else ('The environment has no render mode "rgb_array" or "ansi".',)
    failures: list[str] = []
    for mode in modes:
        try:
            clip = python_clip(
                arena,
                policy,
                seed,
                make=partial(_made_to_render, arena.make, mode),
                take_picture=partial(_picture, mode),
                most_frames=MOST_FRAMES_BY_MODE[mode],
            )
        except _RendererError as error:
            failures.append(f'The environment cannot render as "{mode}". {error}')
        else:
            rate = metadata.get("render_fps")
            props = (
                {"rate": float(rate)} if isinstance(rate, Real) and 0 < float(rate) < 1e4 else {}
            )
            return replace(clip, props=props, remarks=(*clip.remarks, *failures))
    return _unfilmed((*remarks, *failures), arena, policy, seed, context)


def _unfilmed(
    remarks: tuple[str, ...], arena: PythonArena, policy: Policy, seed: int, _: Context
) -> Clip:
    clip = python_clip(arena, policy, seed)
    return replace(clip, remarks=clip.remarks + remarks)


def _made_to_render(make: Callable[..., Any], mode: str) -> Any:
    with _rendering():
        try:
            return make(render_mode=mode)
        except TypeError:  # Its constructor has no such argument.
            environment = make()
            getattr(environment, "unwrapped", environment).render_mode = mode
            return environment


def _picture(mode: str, environment: Any, step: int) -> str:
    with _rendering():
        frame = environment.render()
        if mode == "rgb_array":
            return image_picture(frame)
        return text_picture(frame if isinstance(frame, str) else frame.getvalue())


@contextmanager
def _rendering() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Renderers fail in every way, most often for want of a package.
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise _RendererError(" ".join(reason.split())[:300].rstrip(".") + ".") from None
