"""Every cell is text, whatever its file stored."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from unicodedata import normalize

import numpy as np

_GUARDED = ("'=", "'+", "'-", "'@")


class TypedNumber(str):
    """The text of a cell that was stored as a number, so that its point is a decimal point."""

    __slots__ = ()


def cleaned(text: str) -> str:
    # An apostrophe keeps a spreadsheet from running a name, and is no part of it.
    return text[1:] if text.startswith(_GUARDED) else text.strip()


def text_of(value: object) -> str:
    if isinstance(value, float | np.floating | Decimal):
        number = float(value)
        if number.is_integer() and abs(number) < 1e16:
            return str(int(number))
        if math.isfinite(number):
            return TypedNumber(number)
        return "" if math.isnan(number) else str(number)
    return "" if value is None else cleaned(normalize("NFC", str(value)))


def as_text(rows: Iterable[Iterable[object]]) -> Iterator[list[str]]:
    return (list(map(text_of, row)) for row in rows)
