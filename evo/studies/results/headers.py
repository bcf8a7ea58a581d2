"""What the names of several columns of numbers say that they stand for."""

import re
from collections.abc import Iterable, Sequence

from evo.spreadsheets.numbers import is_number
from evo.studies.results import vocabulary as words
from evo.studies.results.vocabulary import words_in

_RUN = re.compile(r"(?:seed|run|rep|replicate|repetition|repeat|trial)[\s_=-]*(\d+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.+?)[\s_/-]+(\d+)")


def run_in(name: str) -> tuple[str, str] | None:
    """The method and the run's number in ppo_seed3. In seed_3 the method is empty."""
    if bare := _RUN.fullmatch(name):
        return "", bare[1]
    return (named[1], named[2]) if (named := words.SEEDED.fullmatch(name)) else None


def methods_with_runs(names: Iterable[str], *, are_curves: bool) -> dict[str, tuple[str, str]]:
    """Each name's method and run; nothing unless all are runs, of two or more methods."""
    names = list(names)
    parts = {name: part for name in names if (part := run_in(name)) and part[0]}
    if not parts and are_curves:
        parts = _counted(names)
    methods = {method for method, _ in parts.values()}
    return parts if 1 < len(methods) < len(parts) == len(names) else {}


def _counted(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Bare numbers are runs where they count from 0 or 1. Others are settings, as in mlp_64."""
    parts = {name: (found[1], found[2]) for name in names if (found := _NUMBERED.fullmatch(name))}
    numbers: dict[str, list[int]] = {}
    for method, number in parts.values():
        numbers.setdefault(method, []).append(int(number))
    do_count = all(
        len(own) > 1 and min(own) <= 1 and max(own) - min(own) == len(own) - 1
        for own in numbers.values()
    )
    return parts if do_count else {}


def is_summary(name: str) -> bool:
    """The likes of Average, n and Params (B), which stand beside scores and are none."""
    own = set(words_in(name))
    return bool(own & words.SUMMARIES) and own <= words.SUMMARIES | words.SUMMARY_QUALIFIERS


def are_metrics(names: Sequence[str]) -> bool:
    measures = {frozenset(words.MEASURES.intersection(words_in(name))) for name in names}
    return len(measures) > 1 or all("/" in name for name in names)


def advice_on(names: Sequence[str]) -> str:
    """The `--across` that may suit these columns of a table that names its methods."""
    names = [name for name in names if not is_summary(name)]
    if len(names) < 2:
        return ""
    if all(map(is_number, names)):
        return " If these columns are the steps of learning curves, add --across steps."
    if are_metrics(names) or any(words.SPLITS.intersection(words_in(name)) for name in names):
        return ""
    return " If these columns are tasks, and not metrics, add --across tasks."
