"""Samples of scores, how they are matched up, and what a comparison of two says."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from evo.errors import InputError
from evo.support.arrays import Floats


@dataclass(frozen=True)
class Sample:
    name: str
    scores: Floats
    keys: list[str] | None = None
    """What pairs a score with another sample's: its seed, id or row."""


@dataclass(frozen=True)
class Design:
    paired: bool
    explanation: str
    """How the scores were matched, and why."""
    subject: Literal["policies", "samples", "methods"]
    """What the verdict may speak of."""
    alpha: float = 0.05
    lower_is_better: bool = False
    unit: str = "score"
    """What one score stands for, in the singular: a run, an episode or a score."""
    withheld: str = ""
    """Why no test is earned, and how to earn one."""


@dataclass(frozen=True)
class Pair:
    """Differences are a minus b. `t_p` and `rank_p` are two-sided and not corrected.

    Across tasks, a positive difference favours a. An untested pair has only its difference.
    """

    a: str
    b: str
    n: int
    """The independent units: the pairs, or those of the smaller side."""
    mean_difference: float
    interval: tuple[float, float] | None = None
    t_p: float | None = None
    rank_p: float | None = None
    test: str = "no test"
    holm_p: float | None = None
    """Of the deciding test."""
    winner: str | None = None
    effect_size: float | None = None
    probability_of_improvement: float | None = None
    normality_p: float | None = None
    detectable_difference: float | None = None
    measure: str = "score"
    """What `mean_difference`, `interval` and `t_p` are of."""


class Matched(NamedTuple):
    a: Floats
    b: Floats
    notes: list[str]


def match(a: Sample, b: Sample) -> Matched:
    """The scores that share a key, and a note on each sample's others."""
    import pandas as pd  # It is slow to import, and `import evo` loads this module.

    assert a.keys is not None and b.keys is not None
    # Equal keys get equal codes, which are quicker to match than texts.
    codes, keys = pd.factorize(np.array(a.keys + b.keys, dtype=object))
    codes_a, codes_b = np.split(codes, [len(a.keys)])
    for sample, own_codes in ((a, codes_a), (b, codes_b)):
        if (counts := np.bincount(own_codes)).max() > 1:
            raise InputError(
                f"{sample.name} has the seed or id {keys[counts.argmax()]!r} more than once, so "
                "its rows cannot be paired. Keep one row for each, or pass --unpaired."
            )
    if np.array_equal(codes_a, codes_b):
        return Matched(a.scores, b.scores, [])
    places = np.full(len(keys), -1)
    places[codes_b] = np.arange(len(codes_b))
    partners = places[codes_a]
    in_a, in_b = np.flatnonzero(partners >= 0), partners[partners >= 0]
    if len(in_a) < 2:
        raise InputError(
            f"{a.name} and {b.name} share {len(in_a)} seeds or ids, and a paired test needs 2. "
            "If they are independent samples, pass --unpaired."
        )
    notes = []
    for own, own_codes, kept, other in ((a, codes_a, in_a, b), (b, codes_b, in_b, a)):
        if lone := keys[np.delete(own_codes, kept)].tolist():
            notes.append(
                f"{len(lone):,} unmatched of {own.name}, with no partner in {other.name}, are left "
                f"out of their test: {listed(lone)}."
            )
    return Matched(a.scores[in_a], b.scores[in_b], notes)


def listed(items: list[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (
        f" and {len(items) - most:,} more" if len(items) > most else ""
    )
