"""How balanced a roster is."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from evo.studies.lineups.bench import Bench
from evo.studies.lineups.combinations import Bonus, Combo, bonuses, combos, have
from evo.studies.lineups.estimates import Estimate
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.mining_plan import Mining
from evo.studies.lineups.ranking import Ranking, Reply, best_replies, rank
from evo.studies.lineups.strength import NOTABLE, Ratings
from evo.support.arrays import Floats
from evo.support.jobs import Plan
from evo.support.seeds import Purpose
from evo.tasks.battler.fights.base import Referee
from evo.tasks.battler.game.purchases import Purchase
from evo.tasks.battler.lineups.space import LineupSpace
from evo.tasks.battler.rosters.columns import FightReading
from evo.tasks.battler.rosters.units import Roster

DOMINANT_SHARE, DEAD_SHARE = 0.5, 0.1
MINING_SHARE, RATING_SHARE, PAIR_SHARE, BONUS_SHARE = 0.4, 0.4, 0.17, 0.03
"""Of the fights that one table gets."""


class Balancing(Plan):
    file: ClassVar[str] = "balance.json"
    activity: ClassVar[str] = "Rating the units"

    mining: Mining
    fights: int
    """For each table."""
    table: str | None = None
    """The name of the folder's copy of the user's file, if changes are to be suggested."""
    reading: FightReading
    adjust: tuple[str, ...] = ()
    max_step: float = Field(0.25, gt=0, le=10)
    old: Mining | None = None
    """Of the table before a patch."""
    fail_above: float | None = Field(None, ge=0, le=100)
    purchases: tuple[Purchase, ...] = ()


class Verdict(NamedTuple):
    unit: int
    strength: Estimate | None
    """None if nothing compares with it."""
    share: float
    """Of the whole metagame's lineups that have it."""
    level_share: float
    """The same in the metagame of the lowest level cap that admits it."""
    least_share: float
    most_share: float
    """The highest under any cap: as sure as it is, and as it may be."""
    is_affordable: bool

    @property
    def is_dominant(self) -> bool:
        return self._exceeds(2 * NOTABLE) or (
            self._exceeds(NOTABLE) and self.least_share >= DOMINANT_SHARE
        )

    @property
    def is_dead(self) -> bool:
        return self._exceeds(-NOTABLE) and self.most_share < DEAD_SHARE

    def _exceeds(self, limit: float) -> bool:
        """And by its whole interval, half of that."""
        own = self.strength
        return own is not None and own.value / limit > 1 and own.distance.low > abs(limit) / 2

    @property
    def label(self) -> str:
        if self.strength is None:
            return "unrated" if self.is_affordable else "unaffordable"
        return "dominant" if self.is_dominant else "dead" if self.is_dead else ""


@dataclass(frozen=True)
class Balance:
    miner: Miner
    rankings: dict[int | None, Ranking]
    """By level cap."""
    replies: dict[int | None, Reply]
    ratings: Ratings
    verdicts: list[Verdict]
    """Strongest first."""
    combos: list[Combo]
    bonuses: list[Bonus]

    @property
    def roster(self) -> Roster:
        return self.miner.plan.roster

    @property
    def effective_lineups(self) -> float:
        return _effective_number(self.rankings[None].shares)

    @property
    def effective_units(self) -> float:
        return _effective_number(np.array([verdict.share for verdict in self.verdicts]))

    @property
    def broken(self) -> list[Combo | Bonus]:
        """The worst first. A pair that only helps towards a broken bonus is no news."""
        tribes, units = [own.tribe for own in self.bonuses if own.is_broken], self.roster.units
        everything: list[Combo | Bonus] = [*self.bonuses]
        everything += [
            combo
            for combo in self.combos
            if not any(all(units[unit].is_of(tribe) for unit in combo.units) for tribe in tribes)
        ]
        return sorted((own for own in everything if own.is_broken), key=lambda b: -b.excess.value)

    def name_of(self, own: Combo | Bonus) -> str:
        return (
            " with ".join(self.roster.names(own.units))
            if isinstance(own, Combo)
            else f"the bonus for {own.name}"
        )

    def share_of(self, bonus: Bonus) -> float:
        ranking = self.rankings[None]
        return float(ranking.shares @ have(self.roster, ranking.lineups, bonus.tribe, bonus.needs))


def _effective_number(weights: Floats) -> float:
    """How many equally common items would have this entropy."""
    shares = weights[weights > 0] / weights.sum()
    return float(np.exp(-shares @ np.log(shares)))


def bench_for(plan: Mining, referee: Referee, roster: Roster, purpose: Purpose) -> Bench:
    """Where a lineup takes every unit, smaller ones tell them apart."""
    space = LineupSpace(roster, plan.constraints)
    if (
        len(space.required)
        < (half := -(-space.size // 2))
        < len(space.pool) * space.copies
        == space.size
    ):
        space = LineupSpace(space.roster, plan.constraints.replace(size=half))
    return Bench(referee, space, plan.seed, purpose, plan.opponents)


def analyze(miner: Miner, fights: int) -> Balance:
    """Once its rounds are played."""
    rankings = {cap: rank(miner, cap) for cap in miner.spaces}
    replies = best_replies(miner, rankings)
    bench = bench_for(miner.plan, miner.referee, miner.plan.roster, Purpose.TEST)
    ratings, verdicts = Ratings(bench, int(RATING_SHARE * fights)), []
    for unit in bench.space.pool:
        level = bench.roster.units[unit].level
        shares = {cap: ranking.share_of(unit) for cap, ranking in rankings.items()}
        own_cap = next(cap for cap in shares if cap is None or cap >= level)
        doubts = {cap: unit in reply.lineup for cap, reply in replies.items() if reply.is_ahead}
        least = max(share * doubts.get(cap, True) for cap, share in shares.items())
        figures = shares[None], shares[own_cap], least, max(*shares.values(), *doubts.values(), 0)
        verdicts.append(
            Verdict(unit, ratings.strengths.get(unit), *figures, bench.space.affords([unit]))
        )
    verdicts.sort(key=lambda verdict: -verdict.strength.value if verdict.strength else np.inf)
    found = combos(bench, int(PAIR_SHARE * fights)), bonuses(bench, int(BONUS_SHARE * fights))
    return Balance(miner, rankings, replies, ratings, verdicts, *found)
