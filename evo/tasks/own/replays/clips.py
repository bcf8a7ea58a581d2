"""The clip of a user's game, within what a page can hold."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.recording.clips import Clip, Notes

SCRIPTS = Path(__file__).parent
MOST_FRAMES = 10_000
MOST_PICTURE_BYTES = 30_000_000  # before compression; a browser has to parse them
MOST_OBSERVATIONS = 500
MOST_CHARTS, MOST_GRIDS, MOST_CELLS = 16, 8, 1024
MOST_CHARTED_VALUES = 4_000_000  # A browser holds them all at once.
LONGEST_VECTOR = 4  # A longer array is shown as a grid, and not as a chart for each entry.


def with_charts(clip: Clip, fields: Mapping[str, NDArray[Any]]) -> Clip:
    """Adds the fields, whose first axis is the frame, for a clip without pictures to show."""
    curves: dict[str, NDArray[Any]] = {}
    grids: dict[str, NDArray[Any]] = {}
    for name, values in fields.items():
        if values.ndim == 1:
            curves[name] = values
        elif values.ndim == 2 and values.shape[1] <= LONGEST_VECTOR:
            curves |= {f"{name}[{index}]": column for index, column in enumerate(values.T)}
        elif 0 < values[0].size <= MOST_CELLS:
            grids[name] = values.reshape(len(values), -1, values.shape[-1])
    is_partial = len(curves) > MOST_CHARTS or len(grids) > MOST_GRIDS
    is_partial |= any(values[0].size > MOST_CELLS for values in fields.values())
    # What never changes is the first to give way.
    moving_first = sorted(curves, key=lambda name: bool((curves[name] == curves[name][0]).all()))
    names = {"curves": moving_first[:MOST_CHARTS], "grids": list(grids)[:MOST_GRIDS]}
    tracks = {f"field {name}": (curves | grids)[name] for own in names.values() for name in own}
    tracks |= clip.tracks
    most_frames = MOST_CHARTED_VALUES // sum(values[0].size for values in tracks.values())
    with np.errstate(over="ignore"):
        tracks = {name: own[-most_frames:].astype(np.float32) for name, own in tracks.items()}
    return replace(
        clip,
        first=max(clip.first, clip.frames - most_frames),
        tracks=tracks,
        props={**clip.props, **names},
        remarks=clip.remarks + ("Some fields are left out, for lack of room.",) * is_partial,
    )


def with_few_observations(clip: Clip) -> Clip:
    def shortened(notes: Notes) -> Notes:
        if len(notes.observations) <= MOST_OBSERVATIONS:
            return notes
        kept = slice(MOST_OBSERVATIONS)
        return notes._replace(
            observations=notes.observations[kept], columns=(), seen=notes.seen[:, kept]
        )

    if all(len(own.observations) <= MOST_OBSERVATIONS for own in clip.notes.values()):
        return clip
    return replace(
        clip,
        notes={name: shortened(own) for name, own in clip.notes.items()},
        remarks=(*clip.remarks, f"Only the first {MOST_OBSERVATIONS} observations are shown."),
    )
