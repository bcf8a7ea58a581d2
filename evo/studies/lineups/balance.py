"""How balanced a roster is, and the smallest changes that would help."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from evo.studies.lineups.mining import Miner, Mining
from evo.studies.lineups.ranking import Ranking, rank
from evo.studies.lineups.strength import Estimate, Trials
from evo.support.arrays import Floats
from evo.support.jobs import Plan
from evo.support.records import Record
from evo.support.seeds import Purpose
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import MAX_STAT, Roster, Unit

DOMINANT_SHARE = 0.8
OUTLIER, TOLERANCE = 0.06, 0.03
"""In win rate: the strength beyond which a unit is changed, and within which it is left."""
PLATEAU = 0.003
MOST_CHANGED_UNITS, MOST_STEPS, STEP_SHARE = 8, 40, 0.1


class SourceTable(Record):
    """The user's own cells, for a suggested table to differ from in the stats alone."""

    names: list[str]
    cells: list[tuple[str, ...]]
    rows: list[int]
    """Of each unit."""
    stats: dict[str, int]
    """The columns of attack and health."""

    @classmethod
    def of(cls, table: UnitTable) -> Self:
        stats = {stat: table.columns[stat][0] for stat in ("attack", "health")}
        cells = list(zip(*table.sheet.columns, strict=True))
        return cls(names=table.sheet.names, cells=cells, rows=table.rows, stats=stats)


class Balancing(Plan):
    file: ClassVar[str] = "balance.json"
    activity: ClassVar[str] = "Rating the units"

    before: Mining
    table: SourceTable | None = None
    """Only if changes are to be suggested."""
    after: Mining | None = None


class Verdict(NamedTuple):
    unit: int
    strength: Estimate
    share: float
    """Of the whole metagame's lineups that have it."""
    level_share: float
    """The same in the metagame of the lowest level cap that admits it."""
    is_played: bool

    @property
    def is_dominant(self) -> bool:
        is_strong = self.strength.value - self.strength.margin > TOLERANCE
        return is_strong and self.level_share >= DOMINANT_SHARE

    @property
    def is_dead(self) -> bool:
        return not self.is_played and self.strength.value + self.strength.margin < -TOLERANCE


@dataclass(frozen=True)
class Balance:
    plan: Mining
    ranking: Ranking
    verdicts: list[Verdict]
    """Strongest first."""
    trials: Trials

    @property
    def effective_lineups(self) -> float:
        return _effective_number(self.ranking.weights)

    @property
    def effective_units(self) -> float:
        return _effective_number(np.array([verdict.share for verdict in self.verdicts]))

    @property
    def spread(self) -> float:
        return float(np.sqrt(np.mean([verdict.strength.value**2 for verdict in self.verdicts])))


def _effective_number(weights: Floats) -> float:
    """How many equally common items would have this entropy."""
    shares = weights[weights > 0] / weights.sum()
    return float(np.exp(-shares @ np.log(shares)))


def analyze(miner: Miner) -> Balance:
    """Once its rounds are played."""
    plan = miner.plan
    rankings = {cap: rank(miner, cap) for cap in miner.spaces}
    shares = {cap: _shares(ranking) for cap, ranking in rankings.items()}
    space = miner.spaces[None]
    trials = Trials(miner.simulator, plan.roster, space.pool, space.size, plan.seed)
    verdicts = []
    for unit in space.pool:
        level = plan.roster.units[unit].level
        own_cap = min((cap for cap in shares if cap is not None and cap >= level), default=None)
        is_played = any(unit in own for own in shares.values())
        here = (shares[None].get(unit, 0.0), shares[own_cap].get(unit, 0.0))
        verdicts.append(Verdict(unit, trials.strength(unit), *here, is_played))
    verdicts.sort(key=lambda verdict: -verdict.strength.value)
    return Balance(plan, rankings[None], verdicts, trials)


def _shares(ranking: Ranking) -> dict[int, float]:
    shares: dict[int, float] = {}
    for lineup, weight in zip(ranking.lineups, ranking.weights.tolist(), strict=True):
        for unit in set(lineup) if weight else ():
            shares[unit] = shares.get(unit, 0.0) + weight
    return shares


def suggest(balance: Balance) -> Roster:
    """Bring the worst outliers back among their peers, one small step of a stat at a time.

    Those that the metagame leans on come first. Each is measured again before it is touched, since
    mending one unit moves its peers.
    """
    roster, changed = balance.plan.roster, 0
    outliers = [v for v in balance.verdicts if abs(v.strength.value) - v.strength.margin > OUTLIER]
    for verdict in sorted(
        outliers, key=lambda v: -abs(v.strength.value) * (1 + v.level_share + v.share)
    ):
        strength = _strength(balance.trials, roster, verdict.unit)
        if abs(strength) > OUTLIER and changed < MOST_CHANGED_UNITS:
            mended = _mend(balance.trials, roster, verdict.unit, strength)
            roster, changed = mended, changed + (mended is not roster)
    return roster


def _mend(trials: Trials, roster: Roster, index: int, strength: float) -> Roster:
    """Take the step that helps most for its size, or both if neither helps yet."""
    direction, best, least = (-1 if strength > 0 else 1), roster, abs(strength) - TOLERANCE
    for _ in range(MOST_STEPS):
        steps = _small_steps(roster.units[index], direction)
        if not steps or direction * strength >= -TOLERANCE:
            break
        rosters = [roster.with_unit(index, roster.units[index].replace(**step)) for step in steps]
        outcomes = [_strength(trials, candidate, index) for candidate in rosters]
        if len(steps) > 1 and max(direction * (new - strength) for new in outcomes) < PLATEAU:
            roster = roster.with_unit(index, roster.units[index].replace(**steps[0], **steps[1]))
            strength = _strength(trials, roster, index)
        else:
            gains = [abs(strength) - abs(new) for new in outcomes]
            sizes = [_relative_size(roster.units[index], step) for step in steps]
            choice = int(np.argmax(np.divide(gains, sizes)))
            strength, roster = outcomes[choice], rosters[choice]
        if abs(strength) < least:
            best, least = roster, abs(strength)
    return best


def _small_steps(unit: Unit, direction: int) -> list[dict[str, int]]:
    stats = {"attack": unit.attack, "health": unit.health}
    moved = {name: old + direction * max(round(STEP_SHARE * old), 1) for name, old in stats.items()}
    return [{name: value} for name, value in moved.items() if 1 <= value <= MAX_STAT]


def _relative_size(unit: Unit, step: dict[str, int]) -> float:
    return sum(
        abs(new - getattr(unit, name)) / min(new, getattr(unit, name) or 1)
        for name, new in step.items()
    )


def _strength(trials: Trials, roster: Roster, index: int) -> float:
    simulator = Simulator.of(roster, trials.simulator.workers)
    again = Trials(simulator, roster, trials.pool.tolist(), trials.size, trials.seed)
    return again.strength(index, Purpose.TRAINING).value
