"""Many fights at once, on threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.authoring import Kernel, Workers, claim, compile_by, kernel
from evo.game import compiled, stack
from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights import board, course
from evo.tasks.battler.fights.board import FIGHT
from evo.tasks.battler.fights.tables import FightTables, fight_tables
from evo.tasks.battler.rosters.units import BOARD, Roster

Lineup: TypeAlias = tuple[int, ...]
"""Indices of a roster's units, from left to right."""
Lineups: TypeAlias = Sequence[Lineup] | Ints
Margins: TypeAlias = NDArray[np.int16]

BLOCK = 256  # fights that a thread claims at a time
LOG_LINES = 50_000


@compiled
def _broadcast(values: Ints, row: int, column: int) -> int:
    """NumPy's own views would differ in layout, and each layout would be compiled anew."""
    return int(values[min(row, values.shape[0] - 1), min(column, values.shape[1] - 1)])


@cache
def _fight_kernel() -> Kernel:
    def fight_all(
        tables: FightTables,
        lineups: Any,
        firsts: Ints,
        seconds: Ints,
        seeds: Ints,
        queue: Ints,
        margins: Margins,
    ) -> int:
        fight, columns = stack(1, FIGHT)[0], margins.shape[1]
        fight.logged = 0
        start = claim(queue, BLOCK)
        while start < margins.size:
            row, column = divmod(start, columns)
            for _ in range(min(BLOCK, margins.size - start)):
                luck = _broadcast(seeds, row, column)
                fight.seed, fight.draws = luck, luck >> 32  # The full game starts further on.
                first = lineups[_broadcast(firsts, row, column)]
                second = lineups[_broadcast(seconds, row, column)]
                margins[row, column] = course.play(fight, tables, first, second)
                row, column = (row, column + 1) if column + 1 < columns else (row + 1, 0)
            start = claim(queue, BLOCK)
        return int(fight.logged)

    return kernel(fight_all)


def points(margins: Margins) -> Floats:
    """1 for a win, a half for a tie and 0 for a loss."""
    return np.asarray((np.sign(margins) + 1) / 2.0)


@dataclass(frozen=True)
class Simulator:
    tables: FightTables
    workers: Workers

    @staticmethod
    def of(roster: Roster, workers: Workers) -> "Simulator":
        return Simulator(fight_tables(roster), workers)

    def margins(
        self,
        ours: Lineups,
        theirs: Lineups,
        firsts: ArrayLike,
        seconds: ArrayLike,
        seeds: ArrayLike,
    ) -> Margins:
        """`ours[firsts]` against `theirs[seconds]` on `seeds`, broadcast to two dimensions."""
        arguments = _arguments(ours, theirs, firsts, seconds, seeds)
        queue, margins = arguments[-2:]
        if not _fight_kernel().signatures:
            self.log((), (), 0)
        try:
            work = partial(_fight_kernel(), self.tables, *arguments)
            self.workers.on_threads(work, -(-margins.size // BLOCK))
        finally:
            queue[0] = margins.size  # After Ctrl-C, the threads take no more.
        result: Margins = margins
        return result

    def duel(self, first: Lineup, second: Lineup, seeds: Ints) -> Margins:
        return self.margins([first], [second], 0, 0, seeds).ravel()

    def log(self, first: Lineup, second: Lineup, seed: int) -> list[list[int]]:
        """The events of one fight."""
        tables = self.tables._replace(log=np.zeros((LOG_LINES, 5), np.int32))
        work = partial(_fight_kernel(), tables, *_arguments([first], [second], 0, 0, seed))
        lines: list[list[int]] = tables.log[: compile_by(work, "the fights")].tolist()
        return lines


def _arguments(
    ours: Lineups, theirs: Lineups, firsts: ArrayLike, seconds: ArrayLike, seeds: ArrayLike
) -> tuple[Any, ...]:
    lineups = np.vstack([_padded(ours), _padded(theirs)])
    indices = [
        np.array(a, np.int64, ndmin=2, order="C")
        for a in (firsts, np.add(seconds, len(ours)), seeds)
    ]
    shape = np.broadcast_shapes(*(array.shape for array in indices))
    return lineups, *indices, np.zeros(1, np.int64), np.zeros(shape, np.int16)


def _padded(lineups: Lineups) -> NDArray[np.int16]:
    table = np.full((len(lineups), BOARD), board.EMPTY, np.int16)
    if isinstance(lineups, np.ndarray):
        table[:, : lineups.shape[1]] = lineups
    else:
        for row, lineup in zip(table, lineups, strict=True):
            row[: len(lineup)] = lineup
    return table
