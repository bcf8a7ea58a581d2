"""Pack clips into a page that needs nothing else."""

import json
import math
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined
from numpy.typing import NDArray

from evo.errors import InputError
from evo.recording.clips import Clip

MOST_BYTES = 4_900_000
MOST_PLAYERS = 8
_FOUR_DIGITS = np.uint32(0xFFFFFC00)  # of a float32


def replay_page(
    title: str,
    caption: str,
    script: Path,
    clips: Mapping[str, Clip],
    actions: Sequence[str] = (),
    report: str = "",
) -> str:
    """A game that is too long for the page loses its beginning. `report` is a file beside it."""
    folder, first = Path(__file__).parent, min(clip.first for clip in clips.values())
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    template = environment.from_string((folder / "page.html").read_text("utf-8"))
    scene = sorted(script.glob("*.js")) if script.is_dir() else [script]
    code = [path.read_text("utf-8") for path in (folder / "brush.js", *scene, folder / "player.js")]
    caption = " ".join([caption, *remarks_of(clips.values())])
    last = max(clip.frames for clip in clips.values()) - 1
    while True:
        packed = [_packed(name, clip, first) for name, clip in clips.items()]
        replay = {"clips": packed, "actions": actions, "first": first, "last": last}
        lost = max(first, *(clip.first for clip in clips.values()))
        cut = f" The first {lost:,} frames are left out, to keep the file small." * bool(lost)
        page = template.render(
            title=title, caption=caption + cut, replay=replay, code=code, report=report
        )
        if (size := len(page.encode())) <= MOST_BYTES:
            return page
        if first == last:
            raise InputError(f"The replay would have over {MOST_BYTES:,} bytes. Shorten the names.")
        first = last - int((last - first) * 0.9 * MOST_BYTES / size)


def remarks_of(clips: Iterable[Clip]) -> list[str]:
    return list(dict.fromkeys(remark for clip in clips for remark in clip.remarks))


def _packed(name: str, clip: Clip, first: int) -> dict[str, Any]:
    first, notes = min(max(first, clip.first), clip.frames - 1), []
    rows = slice(first - clip.first, None)
    for decision, (observations, columns, frames, seen, actions, controls) in clip.notes.items():
        kept = frames >= first
        rounded = (seen[kept].astype(np.float32).view(np.uint32) + 512) & _FOUR_DIGITS
        arrays: dict[str, NDArray[Any]] = {
            "frames": frames[kept],
            "seen": rounded.view(np.float32),
            "actions": actions[kept],
        }
        labels = {"decision": decision, "observations": observations, "columns": columns}
        notes.append(labels | {"controls": controls, "tracks": _tracks(arrays)})
    return {
        "name": name,
        "score": clip.score if math.isfinite(clip.score) else str(clip.score),  # JSON has no NaN.
        "first": first,
        "last": clip.frames - 1,
        "tracks": _tracks({name: track[rows] for name, track in clip.tracks.items()}),
        "pictures": _deflated(f"[{','.join(clip.pictures[rows])}]".encode()),
        "story": _deflated(json.dumps([own._asdict() for own in clip.story[rows]]).encode()),
        "result": clip.result,
        "props": clip.props,
        "notes": notes,
    }


def _tracks(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    """Each byte of each column is stored in a run of its own, which deflates far better."""
    tracks = {}
    for name, values in arrays.items():
        planes = np.ascontiguousarray(values.T, "<f4").view(np.uint8).reshape(-1, 4).T
        tracks[name] = {"shape": values.shape, "bytes": _deflated(planes.tobytes())}
    return tracks


def _deflated(content: bytes) -> str:
    return b64encode(zlib.compress(content)).decode()
