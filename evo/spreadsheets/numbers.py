"""Numbers as people write them."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from evo.spreadsheets.cells import TypedNumber
from evo.support.arrays import Floats

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"})  # noqa: RUF001
OUTCOMES = {"true": 1.0, "win": 1.0, "tie": 0.5, "draw": 0.5, "false": 0.0, "loss": 0.0}

_FILLER = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|\s(?=%)|^'")  # noqa: RUF001
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{mark}\d*)?|\{mark}\d+)([eE][-+]?\d+)?%?"
    )
    for mark, group in (".,", ",.")
}


def parse(text: str, decimal_mark: str) -> float | None:
    plain = _FILLER.sub("", text).replace("\N{MINUS SIGN}", "-")
    if not _PATTERNS[decimal_mark].fullmatch(plain):
        return None
    digits = plain.replace("," if decimal_mark == "." else ".", "").replace(",", ".")
    value = float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)
    return value if math.isfinite(value) else None


def is_number(text: str) -> bool:
    return parse(text, ".") is not None or parse(text, ",") is not None


def parse_plain(cells: Sequence[str], decimal_mark: str | None) -> Floats | None:
    """The quick way, for the files that programs write. None if any cell needs `parse`."""
    joined = "".join(cells)
    if any(sign in joined for sign in "_.," if sign != decimal_mark):
        return None
    try:
        values = np.fromiter((float(text.replace(",", ".")) for text in cells), float, len(cells))
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def decimal_mark(
    cells: Sequence[str], beside: Sequence[Sequence[str]], delimiter: str
) -> str | None:
    """The one that the cells tell, or else the columns beside them. None if it stays in doubt."""
    if delimiter != ";" and not any("," in "".join(column) for column in (cells, *beside)):
        return "."
    if own := _told_mark(cells):
        return own
    if told := set(filter(None, map(_told_mark, beside))):
        return told.pop() if len(told) == 1 else None
    # Only the likes of 1,234 are left.
    used = {mark for text in _written(cells) for mark in ".," if mark in text and is_number(text)}
    if delimiter == ";" and used:  # Semicolons go with decimal commas, but not always.
        return "," if used == {","} else None
    return None if "," in used else "."


def _told_mark(cells: Iterable[str]) -> str | None:
    """That of the first cell which can be read in one way only."""
    for text in _written(cells):
        marks = [mark for mark in ".," if parse(text, mark) is not None]
        if len(marks) == 1:
            return marks[0]
    return None


def _written(cells: Iterable[str]) -> Iterable[str]:
    """Those in which somebody wrote a mark."""
    return (t for t in cells if ("," in t or "." in t) and not isinstance(t, TypedNumber))
