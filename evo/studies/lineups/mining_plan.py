"""What a mining folder holds, and how a budget is shared out among its rounds."""

from contextlib import suppress
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from evo.errors import InputError
from evo.support.jobs import Plan
from evo.support.records import Record
from evo.support.seeds import MAX_SEED
from evo.tasks.battler.fights.base import Lineup, Referee
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import Constraints, LineupSpace, as_lineup
from evo.tasks.battler.rosters.units import Roster

ROUNDS, FEWEST_ROUNDS, CAP_ROUNDS_SHARE, MOST_CAPS = 24, 3, 0.25, 12
FIGHTS_A_ROUND, FEWEST_FIGHTS_A_ROUND = 480_000, 4000
CAP_FIGHTS_SHARE, CLOSING_ROUNDS = 0.35, 0.25
"""The last is what the ranking and the checks cost, as a share of the rounds."""


class Round(Record):
    cap: int | None
    """The highest level allowed, if lower than the constraints' own."""
    lineups: tuple[Lineup, ...]
    contenders: tuple[Lineup, ...] = ()
    """Of all that were found, those in the mixture or close to it. Format 1 keeps them all."""
    best_reply: float = 1.0
    """The highest win rate that a new lineup had against the mixture of its time."""


class Mining(Plan):
    """All that decides the result, and the rounds that are done."""

    file: ClassVar[str] = "mining.json"
    activity: ClassVar[str] = "Mining"

    roster: Roster
    constraints: Constraints
    opponents: Mixture | None = None
    seed: int = Field(0, ge=0, le=MAX_SEED // 10**6)
    rounds: int = Field(ROUNDS, ge=1, le=1000)
    cap_rounds: int | None = None
    """For each lower level cap; 8% of `rounds` in format 1."""
    fights_a_round: int = 1_000_000
    top: int = Field(10, ge=1, le=100)
    method: str = "genetic"
    screen: bool = False
    command: str = ""
    own_fight: tuple[str, str] | None = None
    """The option and its value, which are for the user to give again."""
    done: tuple[Round, ...] = ()

    def within(self, fights: float | None, has_rounds: bool, usual: int) -> Self:
        """With rounds that share those `fights`, or else that each get the `usual` number."""
        caps, plan = len(spaces_of(self)) - 1, self
        for rounds in range(self.rounds, self.rounds - 1 if has_rounds else FEWEST_ROUNDS - 1, -1):
            each = max(round(CAP_ROUNDS_SHARE * rounds / (3 if self.opponents else 1)), 1)
            whole_rounds = (rounds + caps * (each * CAP_FIGHTS_SHARE + 0.5)) * (1 + CLOSING_ROUNDS)
            share = fights / whole_rounds if fights else usual
            plan = self.replace(rounds=rounds, cap_rounds=each, fights_a_round=int(share))
            if share >= FEWEST_FIGHTS_A_ROUND:
                break
        return plan


def usual_fights(plan: Mining, referee: Referee) -> int:
    """For a round. Long fights get fewer, judged by their events and never by the clock."""
    space, rng = LineupSpace(plan.roster, plan.constraints), np.random.default_rng(0)
    return int(FIGHTS_A_ROUND / referee.effort([as_lineup(space.sample(rng)) for _ in range(16)]))


def spaces_of(plan: Mining) -> dict[int | None, LineupSpace]:
    """By their level caps, from low to high."""
    whole, spaces = LineupSpace(plan.roster, plan.constraints), dict[int | None, LineupSpace]()
    levels = sorted({plan.roster.units[index].level for index in whole.pool})[:-1]
    for level in levels[:: -(-len(levels) // MOST_CAPS) or 1]:
        with suppress(InputError):  # No lineup may exist under a low cap.
            capped = plan.constraints.replace(max_level=level, size=whole.size)
            spaces[level] = LineupSpace(plan.roster, capped)
    return spaces | {None: whole}
