"""Many fights at once, on threads or on a card."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.authoring import Fixed, Kernel, Output, Workers, claim, compile_by, kernel, launch
from evo.errors import InputError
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
_Pairings: TypeAlias = tuple[NDArray[Any], ...]
"""The lineups, the indices of the first and second ones, and the seeds."""

BLOCK = 256  # fights that a thread claims at a time
LOG_LINES, USUAL_EVENTS = 50_000, 150
SAMPLE = 64  # rows and columns of a card's first fights, which the CPU plays too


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
        block: int,
        queue: Ints,
        margins: Margins,
    ) -> int:
        fight, columns = stack(1, FIGHT)[0], margins.shape[1]
        fight.logged = 0
        start = claim(queue, block)
        while start < margins.size:
            row, column = divmod(start, columns)
            for _ in range(min(block, margins.size - start)):
                luck = _broadcast(seeds, row, column)
                fight.seed, fight.draws = luck, luck >> 32  # The full game starts further on.
                first = lineups[_broadcast(firsts, row, column)]
                second = lineups[_broadcast(seconds, row, column)]
                margins[row, column] = course.play(fight, tables, first, second)
                if fight.endless:
                    claim(queue[1:], 1)
                row, column = (row, column + 1) if column + 1 < columns else (row + 1, 0)
            start = claim(queue, block)
        return int(fight.logged)

    return kernel(fight_all)


def points(margins: Margins) -> Floats:
    """1 for a win, a half for a tie and 0 for a loss."""
    return np.asarray((np.sign(margins) + 1) / 2.0)


@dataclass
class Tally:
    fights: int = 0
    stopped: int = 0
    """Those that hit a limit. They score as ties."""


@dataclass(frozen=True)
class Simulator:
    tables: FightTables
    workers: Workers
    tally: Tally = field(default_factory=Tally)

    @staticmethod
    def of(roster: Roster, workers: Workers) -> "Simulator":
        return Simulator(fight_tables(roster), workers)

    def of_roster(self, roster: Roster) -> "Simulator":
        """Its fights count with these."""
        return replace(self, tables=fight_tables(roster))

    def kinds_in(self, roster: Roster) -> Ints:
        """For each unit, the first that fights exactly as it does."""
        firsts: dict[object, int] = {}
        units = enumerate(roster.units)
        return np.array([firsts.setdefault(unit.in_a_fight, index) for index, unit in units])

    def effort(self, lineups: Sequence[Lineup]) -> float:
        """How long fights among these are, where 1 is the usual for seven a side or less."""
        events = [len(self.log(*pair, seed)) for seed, pair in enumerate(pairwise(lineups))]
        return max(float(np.mean(events)) / USUAL_EVENTS, 1)

    def margins(
        self,
        ours: Lineups,
        theirs: Lineups,
        firsts: ArrayLike,
        seconds: ArrayLike,
        seeds: ArrayLike,
    ) -> Margins:
        """`ours[firsts]` against `theirs[seconds]` on `seeds`, broadcast to two dimensions."""
        pairings = _pairings(ours, theirs, firsts, seconds, seeds)
        margins, stopped = (self._on_card if self.workers.on_card else self._on_threads)(pairings)
        self.tally.fights += margins.size
        self.tally.stopped += stopped
        return margins

    def _on_threads(self, pairings: _Pairings) -> tuple[Margins, int]:
        queue, margins = _blanks(pairings)
        if not _fight_kernel().signatures:
            self.log((), (), 0)
        try:
            work = partial(_fight_kernel(), self.tables, *pairings, BLOCK, queue, margins)
            self.workers.on_threads(work, -(-margins.size // BLOCK))
        finally:
            queue[0] = margins.size  # After Ctrl-C, the threads take no more.
        return margins, int(queue[1])

    def _on_card(self, pairings: _Pairings) -> tuple[Margins, int]:
        queue, margins = _blanks(pairings)
        arguments = (self.tables, *pairings, Fixed(1), Output(queue), Output(margins))
        launch(_fight_kernel, arguments, margins.size, "the fights")
        if not self.tally.fights:
            lineups, *indices = pairings
            sample, _ = self._on_threads(
                (lineups, *(own[:SAMPLE, :SAMPLE].copy() for own in indices))
            )
            if not np.array_equal(sample, margins[:SAMPLE, :SAMPLE]):
                raise InputError(
                    "Fights end differently on the card and on the CPU. Use --device cpu."
                )
        return margins, int(queue[1])

    def duel(self, first: Lineup, second: Lineup, seeds: Ints) -> Margins:
        return self.margins([first], [second], 0, 0, seeds).ravel()

    def log(self, first: Lineup, second: Lineup, seed: int) -> list[list[int]]:
        """The events of one fight."""
        tables = self.tables._replace(log=np.zeros((LOG_LINES, 5), np.int32))
        pairings = _pairings([first], [second], 0, 0, seed)
        work = partial(_fight_kernel(), tables, *pairings, BLOCK, *_blanks(pairings))
        lines: list[list[int]] = tables.log[: compile_by(work, "the fights")].tolist()
        return lines


def _pairings(
    ours: Lineups, theirs: Lineups, firsts: ArrayLike, seconds: ArrayLike, seeds: ArrayLike
) -> _Pairings:
    lineups = np.vstack([padded(ours), padded(theirs)])
    indices = [
        np.array(a, np.int64, ndmin=2, order="C")
        for a in (firsts, np.add(seconds, len(ours)), seeds)
    ]
    return lineups, *indices


def _blanks(pairings: _Pairings) -> tuple[Ints, Margins]:
    """The margins, after the queue: the next fight, and how many have hit a limit."""
    shape = np.broadcast_shapes(*(indices.shape for indices in pairings[1:]))
    return np.zeros(2, np.int64), np.zeros(shape, np.int16)


def padded(lineups: Lineups) -> NDArray[np.int16]:
    table = np.full((len(lineups), BOARD), board.EMPTY, np.int16)
    if isinstance(lineups, np.ndarray):
        table[:, : lineups.shape[1]] = lineups
    else:
        for row, lineup in zip(table, lineups, strict=True):
            row[: len(lineup)] = lineup
    return table
