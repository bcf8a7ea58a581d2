"""What a game's `draw` returns. Places and lengths are in the game's own units, with y upwards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evo.errors import InputError
from evo.support.user_code import shown

type Color = str | Sequence[int]
"""A name or code as in CSS, or red, green, blue and perhaps opacity, each from 0 to 255."""

INK = "#27314a"
MOST_LETTERS = 200


class Shape:
    def __post_init__(self) -> None:
        """Checks the values here and now, so that an error arises in the user's own line."""
        for name, value in vars(self).items():
            vars(self)[name] = self._checked(name, value)

    def _checked(self, name: str, value: Any) -> object:
        if name == "text":
            return str(value)[:MOST_LETTERS]
        try:
            if name == "color":
                return _color_code(value if isinstance(value, str) else tuple(value))
            if math.isfinite(value):
                return float(f"{float(value):.6g}")
        except TypeError, ValueError:
            pass
        wanted = '"red", "#ff0000" or (255, 0, 0)' if name == "color" else "a finite number"
        raise InputError(f"A {type(self).__name__}'s {name} is {shown(value)}. Give {wanted}.")


@dataclass
class Circle(Shape):
    x: float
    y: float
    radius: float
    color: Color = INK


@dataclass
class Rectangle(Shape):
    """(x, y) is its lower left corner."""

    x: float
    y: float
    width: float
    height: float
    color: Color = INK


@dataclass
class Line(Shape):
    """Without a width it is thin, whatever the game's units are."""

    x1: float
    y1: float
    x2: float
    y2: float
    color: Color = INK
    width: float = 0


@dataclass
class Text(Shape):
    """Centred on (x, y), in letters of a fixed size."""

    x: float
    y: float
    text: object
    color: Color = INK


type Drawing = str | Sequence[Shape]


@lru_cache(maxsize=1024)
def _color_code(color: str | tuple[int, ...]) -> str:
    from PIL.ImageColor import getrgb

    channels = getrgb(color) if isinstance(color, str) else color
    if len(channels) not in (3, 4):
        raise ValueError(color)
    return "#" + bytes(map(int, channels)).hex()
