"""Numbers as people write them."""

import math
import re
from collections.abc import Iterable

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


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that the first telling cell uses; None if only the likes of 1,234 occur."""
    doubtful = set()
    for text in cells:
        if "," in text or "." in text:
            marks = [mark for mark in ".," if parse(text, mark) is not None]
            if len(marks) == 1:
                return marks[0]
            doubtful |= {"," if "," in text else "."} if marks else set()
    if delimiter == ";" and doubtful:  # Semicolons go with decimal commas, but not always.
        return "," if doubtful == {","} else None
    return None if "," in doubtful else "."
