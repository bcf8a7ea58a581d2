"""Whatever decides fights: evo's compiled rules, or the designer's own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.authoring import Workers
from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.rosters.units import Roster

type Lineup = tuple[int, ...]
"""Indices of a roster's units, from left to right."""
type Lineups = Sequence[Lineup] | Ints
type Margins = NDArray[np.int16]
"""Above 0 where the first side wins, and 0 for a tie."""


@dataclass
class Tally:
    fights: int = 0
    stopped: int = 0
    """Those that hit a limit. They score as ties."""


class Referee(ABC):
    workers: Workers
    tally: Tally
    usual_fights: int | None = None
    """A job's default budget, where fights are slow."""

    @abstractmethod
    def margins(
        self,
        ours: Lineups,
        theirs: Lineups,
        firsts: ArrayLike,
        seconds: ArrayLike,
        seeds: ArrayLike,
    ) -> Margins:
        """`ours[firsts]` against `theirs[seconds]` on `seeds`, broadcast to two dimensions."""

    @abstractmethod
    def of_roster(self, roster: Roster) -> Self:
        """Its fights count with these."""

    @abstractmethod
    def on(self, workers: Workers) -> Self: ...

    def duel(self, first: Lineup, second: Lineup, seeds: Ints) -> Margins:
        return self.margins([first], [second], 0, 0, seeds).ravel()

    def kinds_in(self, roster: Roster) -> Ints:
        """For each unit, the first that is known to fight exactly as it does."""
        return np.arange(len(roster.units))

    def effort(self, lineups: Sequence[Lineup]) -> float:
        """How long fights among these are, where 1 is the usual for seven a side or less."""
        return 1


def points(margins: Margins) -> Floats:
    """1 for a win, a half for a tie and 0 for a loss."""
    return np.asarray((np.sign(margins) + 1) / 2.0)


def width_of(lineups: Lineups) -> int:
    return (
        lineups.shape[1] if isinstance(lineups, np.ndarray) else max(map(len, lineups), default=0)
    )


def padded(lineups: Lineups, width: int) -> NDArray[np.int16]:
    table = np.full((len(lineups), width), EMPTY, np.int16)
    if isinstance(lineups, np.ndarray):
        table[:, : lineups.shape[1]] = lineups
    else:
        for row, lineup in zip(table, lineups, strict=True):
            row[: len(lineup)] = lineup
    return table
