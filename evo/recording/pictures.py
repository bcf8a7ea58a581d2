"""A picture is the JSON of one frame: `{"text": ...}`, `{"shapes": ...}` or `{"image": ...}`."""

import json
import traceback
from base64 import b64encode
from collections.abc import Callable, Iterator
from inspect import unwrap
from io import BytesIO
from typing import Any

import numpy as np

from evo.errors import InputError
from evo.recording.shapes import Drawing, Shape
from evo.support.randomness import borrowed_globals
from evo.support.user_code import quoted_line, shown

MOST_SHAPES = 20_000
MOST_LINES, MOST_COLUMNS = 200, 400
LARGEST_IMAGE = (960, 640)
MOST_FLAT_COLORS = 4096  # Beyond these an image is like a photograph, and is stored with loss.


def drawn(draw: Callable[..., Drawing], frame: int, *arguments: object) -> str:
    """Call a user's `draw`, which thereby takes none of the game's random numbers."""
    try:
        with borrowed_globals():
            drawing: Any = draw(*arguments)
            return _picture_of(list(drawing) if isinstance(drawing, Iterator) else drawing)
    except (Exception, SystemExit) as error:
        reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        place = _users_line(draw, error)
        raise InputError(f"{place} Drawing frame {frame:,} failed. {reason}") from None


def _picture_of(drawing: object) -> str:
    if isinstance(drawing, str):
        return text_picture(drawing)
    shapes = drawing if isinstance(drawing, list | tuple) else [drawing]
    for shape in shapes:
        if not isinstance(shape, Shape):
            raise InputError(
                f"draw gave {shown(shape)}. Return a string, or a list of evo.Circle, "
                "evo.Rectangle, evo.Line and evo.Text."
            )
    if len(shapes) > MOST_SHAPES:
        raise InputError(f"draw gave {len(shapes):,} shapes. Return {MOST_SHAPES:,} at most.")
    rows = [[type(shape).__name__, *vars(shape).values()] for shape in shapes]
    return json.dumps({"shapes": rows}, separators=(",", ":"))


def _users_line(draw: Callable[..., Drawing], error: BaseException) -> str:
    """The innermost line of the file of `draw`, or else the line on which `draw` begins."""
    code = getattr(unwrap(getattr(draw, "func", draw)), "__code__", None)
    if code is None:
        return f"{shown(draw)}:"
    calls = traceback.extract_tb(error.__traceback__)
    lines = [call.lineno for call in calls if call.filename == code.co_filename and call.lineno]
    return quoted_line(code.co_filename, lines[-1] if lines else code.co_firstlineno)


def text_picture(text: str) -> str:
    lines = text.expandtabs().splitlines()[:MOST_LINES]
    # A terminal's colour codes take no room, so a line with them may be longer.
    return json.dumps(
        {"text": [line[: MOST_COLUMNS * (1 + 9 * ("\x1b" in line))] for line in lines]}
    )


def image_picture(pixels: Any) -> str:
    """Of an array [row, column, colour]."""
    from PIL import Image

    if np.ndim(pixels) not in (2, 3) or not np.size(pixels):
        raise InputError(f"It gave {shown(pixels)}, which is no image.")
    image, file = Image.fromarray(np.asarray(pixels, np.uint8)).convert("RGB"), BytesIO()
    image.thumbnail(LARGEST_IMAGE)
    is_flat = image.getcolors(MOST_FLAT_COLORS) is not None
    image.save(file, "WEBP", lossless=is_flat, quality=25 if is_flat else 70, method=1)
    return json.dumps({"image": b64encode(file.getvalue()).decode(), "size": image.size})
