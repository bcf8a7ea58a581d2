"""Many fights by evo's own rules at once, on threads or on a card."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.authoring import Fixed, Kernel, Output, Workers, claim, compile_by, kernel, launch
from evo.errors import InputError
from evo.game import compiled, stack
from evo.support.arrays import Ints
from evo.tasks.battler.fights import board, course, front, timed
from evo.tasks.battler.fights.base import Lineup, Lineups, Margins, Referee, Tally, padded, width_of
from evo.tasks.battler.fights.tables import FightTables, fight_tables
from evo.tasks.battler.rosters.units import BOARD, WIDEST_BOARD, Roster, Rules

type _Pairings = tuple[NDArray[Any], ...]
"""The lineups, the indices of the first and second ones, and the seeds."""

_RULES = {"random": course.play, "front": front.play, "timed": timed.play}
_STATS_LOGGED = {board.ENTERS: (4,), board.HARMED: (3, 4), board.BUFFED: (3, 4)}
BLOCK = 256  # fights that a thread claims at a time
LOG_LINES, USUAL_EVENTS = 50_000, 150
SAMPLE = 64  # rows and columns of a card's first fights, which the CPU plays too


@compiled
def _broadcast(values: Ints, row: int, column: int) -> int:
    """NumPy's own views would differ in layout, and each layout would be compiled anew."""
    return int(values[min(row, values.shape[0] - 1), min(column, values.shape[1] - 1)])


@cache
def _fight_kernel(rules: Rules, places: int) -> Kernel:
    play, record = _RULES[rules], board.fight_type(places)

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
        fight, columns = stack(1, record)[0], margins.shape[1]
        fight.logged = 0
        start = claim(queue, block)
        while start < margins.size:
            row, column = divmod(start, columns)
            for _ in range(min(block, margins.size - start)):
                luck = _broadcast(seeds, row, column)
                fight.seed, fight.draws = luck, luck >> 32  # The full game starts further on.
                first = lineups[_broadcast(firsts, row, column)]
                second = lineups[_broadcast(seconds, row, column)]
                margins[row, column] = play(fight, tables, first, second)
                if fight.endless:
                    claim(queue[1:], 1)
                row, column = (row, column + 1) if column + 1 < columns else (row + 1, 0)
            start = claim(queue, block)
        return int(fight.logged)

    return kernel(fight_all)


@dataclass(frozen=True)
class Simulator(Referee):
    tables: FightTables
    workers: Workers
    rules: Rules = "random"
    tally: Tally = field(default_factory=Tally)

    @staticmethod
    def of(roster: Roster, workers: Workers) -> Simulator:
        return Simulator(fight_tables(roster), workers, roster.rules)

    def of_roster(self, roster: Roster) -> Self:
        return replace(self, tables=fight_tables(roster), rules=roster.rules)

    def on(self, workers: Workers) -> Self:
        return replace(self, workers=workers)

    def kinds_in(self, roster: Roster) -> Ints:
        firsts: dict[object, int] = {}
        units = enumerate(roster.units)
        return np.array([firsts.setdefault(unit.in_a_fight, index) for index, unit in units])

    def effort(self, lineups: Sequence[Lineup]) -> float:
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
        pairings = _pairings(ours, theirs, firsts, seconds, seeds)
        margins, stopped = (self._on_card if self.workers.on_card else self._on_threads)(pairings)
        self.tally.fights += margins.size
        self.tally.stopped += stopped
        return margins

    def _on_threads(self, pairings: _Pairings) -> tuple[Margins, int]:
        queue, margins = _blanks(pairings)
        fight_all = _fight_kernel(self.rules, pairings[0].shape[1])
        if not fight_all.signatures:
            nothing = np.array([margins.size, 0])  # It compiles here, and not on each thread.
            compile_by(
                partial(fight_all, self.tables, *pairings, BLOCK, nothing, margins), "the fights"
            )
        try:
            work = partial(fight_all, self.tables, *pairings, BLOCK, queue, margins)
            self.workers.on_threads(work, -(-margins.size // BLOCK))
        finally:
            queue[0] = margins.size  # After Ctrl-C, the threads take no more.
        return margins, int(queue[1])

    def _on_card(self, pairings: _Pairings) -> tuple[Margins, int]:
        queue, margins = _blanks(pairings)
        arguments = (self.tables, *pairings, Fixed(1), Output(queue), Output(margins))
        launch(
            partial(_fight_kernel, self.rules, pairings[0].shape[1]),
            arguments,
            margins.size,
            "the fights",
        )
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

    def margin(self, first: Lineup, second: Lineup, seed: int) -> int | None:
        """Of one fight; None if it hit a limit."""
        stopped, (margin,) = self.tally.stopped, self.duel(first, second, np.array([seed]))
        return int(margin) if self.tally.stopped == stopped else None

    def log(self, first: Lineup, second: Lineup, seed: int) -> list[list[Any]]:
        """The events of one fight."""
        tables = self.tables._replace(log=np.zeros((LOG_LINES, 5), np.int32))
        pairings = _pairings([first], [second], 0, 0, seed)
        work = partial(
            _fight_kernel(self.rules, pairings[0].shape[1]),
            tables,
            *pairings,
            BLOCK,
            *_blanks(pairings),
        )
        lines: list[list[Any]] = tables.log[: compile_by(work, "the fights")].tolist()
        for line in lines:
            for at in _STATS_LOGGED.get(line[0], ()):
                whole, rest = divmod(line[at], tables.scale)
                line[at] = line[at] / tables.scale if rest else whole
        return lines


def _pairings(
    ours: Lineups, theirs: Lineups, firsts: ArrayLike, seconds: ArrayLike, seeds: ArrayLike
) -> _Pairings:
    width = BOARD if max(width_of(ours), width_of(theirs)) <= BOARD else WIDEST_BOARD
    lineups = np.vstack([padded(ours, width), padded(theirs, width)])
    indices = [
        np.array(a, np.int64, ndmin=2, order="C")
        for a in (firsts, np.add(seconds, len(ours)), seeds)
    ]
    return lineups, *indices


def _blanks(pairings: _Pairings) -> tuple[Ints, Margins]:
    """The margins, after the queue: the next fight, and how many have hit a limit."""
    shape = np.broadcast_shapes(*(indices.shape for indices in pairings[1:]))
    return np.zeros(2, np.int64), np.zeros(shape, np.int16)
