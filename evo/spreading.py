"""Spread an arena's episodes over processes or a cluster."""

from collections.abc import Mapping
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from evo.arrays import Floats, Ints
from evo.parcel import Parcel
from evo.policies.parts import Part
from evo.task import Context, Scores, joined
from evo.user_code import exit_as_failure
from evo.workers import Workers

if TYPE_CHECKING:
    from evo.arena import Arena

SHARES_A_WORKER = 2  # Episodes differ in length, so equal shares do not end together.


def play_spread(
    arena: "Arena",
    parts: Mapping[str, Part],
    candidates: Floats,
    seeds: Ints,
    context: Context,
    workers: Workers,
) -> tuple[Scores, float]:
    """The scores, and the seconds of work that they took."""
    shares = SHARES_A_WORKER * workers.width
    rows = np.split(candidates, _dwindling(len(candidates), workers.width))
    columns = np.array_split(seeds, min(max(shares // len(rows), 1), len(seeds)))
    parcel = Parcel.of(arena)
    calls = [(parcel, parts, row, column, context) for row in rows for column in columns]
    pieces, seconds = zip(*workers.map(_play, calls), strict=True)
    grid = [pieces[at : at + len(columns)] for at in range(0, len(pieces), len(columns))]
    return joined(grid), sum(seconds)


def _dwindling(count: int, workers: int) -> list[int]:
    """Where to cut for ever smaller shares, so that the last ones fill the gaps."""
    cuts, smallest = [0], -(-count // (8 * workers))
    while cuts[-1] < count:
        size = max((count - cuts[-1]) * 2 // (3 * workers), smallest)
        cuts += [cuts[-1] + size * (1 + worker) for worker in range(workers)]
    return [cut for cut in cuts[1:] if cut < count]


def _play(
    parcel: "Parcel[Arena]",
    parts: Mapping[str, Part],
    candidates: Floats,
    seeds: Ints,
    context: Context,
) -> tuple[Scores, float]:
    with exit_as_failure("that a worker imports"):
        arena = parcel.open()
    arena.prepare(parts, context)
    started = perf_counter()
    return arena.play_here(parts, candidates, seeds, context, 1), perf_counter() - started
