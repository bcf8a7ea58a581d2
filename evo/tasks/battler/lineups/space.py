"""The lineups that a set of constraints allows."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from pydantic import Field, field_validator

from evo.authoring import Discrete
from evo.errors import InputError
from evo.support.arrays import Floats
from evo.support.randomness import pick
from evo.support.records import Record
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.lineups.files import split_names
from evo.tasks.battler.rosters.units import BOARD, WIDEST_BOARD, Roster

ROUNDING = 1e-9  # of a sum of costs
TRIES = 20
TRIBAL_SHARE = 0.1


class Constraints(Record):
    size: int | None = Field(
        None, ge=1, le=WIDEST_BOARD, description="units in a lineup; 7 by default"
    )
    max_cost: float | None = Field(None, ge=0, description="the highest total cost")
    max_level: int | None = Field(None, description="the highest level of a unit")
    copies: int = Field(1, ge=1, description="the most copies of one unit")
    require: tuple[str, ...] = Field((), description="units that every lineup has")
    ban: tuple[str, ...] = Field((), description="units that no lineup has")
    tribes: tuple[str, ...] = Field((), description="only units of these tribes")

    @field_validator("require", "ban", "tribes", mode="before")
    @classmethod
    def _from_text(cls, names: object) -> object:
        return split_names(names) if isinstance(names, str) else names


class LineupSpace(Discrete):
    def __init__(self, roster: Roster, rules: Constraints, known: Sequence[Lineup] = ()) -> None:
        """Half of all random starts lie near the `known` lineups, if there are any."""
        self.roster, self.rules, self.known = roster, rules, known
        self.costs = [unit.cost for unit in roster.units]
        self.budget = np.inf if rules.max_cost is None else rules.max_cost + ROUNDING
        self.required = [roster.find(name) for name in rules.require]
        self.pool = self._allowed()
        self.copies = min(rules.copies, WIDEST_BOARD)
        self.size = rules.size or min(BOARD, len(self.pool) * self.copies)
        self._cheapest = sorted(self.pool, key=self.costs.__getitem__)[:WIDEST_BOARD]
        ranks = [(unit.level, unit.attack * unit.health) for unit in roster.units]
        self._strongest = sorted(self.pool, key=ranks.__getitem__, reverse=True)
        tribes = ([u for u in self._strongest if roster.units[u].is_of(t)] for t in roster.tribes)
        self.kin = [members for members in tribes if len(members) > 1]
        self._check_feasible()

    def is_valid(self, lineup: Sequence[int]) -> bool:
        return (
            len(lineup) == self.size
            and sum(map(self.costs.__getitem__, lineup)) <= self.budget
            and (len(set(lineup)) == self.size or max(map(lineup.count, lineup)) <= self.copies)
            and all(lineup.count(unit) >= self.required.count(unit) for unit in self.required)
        )

    def affords(self, units: Sequence[int]) -> bool:
        """Whether some lineup has these units beside the required ones."""
        chosen = [*(Counter(self.required) | Counter(units)).elements()]
        return len(chosen) <= self.size and self._least_cost(chosen) <= self.budget

    def sample(self, rng: np.random.Generator) -> Floats:
        if self.known and rng.random() < 0.5:
            return self.neighbour(np.array(pick(self.known, rng), np.float64), rng)
        return self.repair(np.array([pick(self.pool, rng) for _ in range(self.size)], float), rng)

    def neighbour(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        """One unit or a few are replaced, moved or swapped."""
        lineup, places = candidate.tolist(), range(self.size)
        if self.kin and rng.random() < TRIBAL_SHARE:  # A tribe pays only once several are in.
            kin = pick(self.kin, rng)
            for place in rng.permutation(self.size)[: rng.integers(2, 5)]:
                lineup[place] = kin[int(rng.random() ** 2 * len(kin))]
        for _ in range(rng.geometric(0.65)):
            here, there, roll = pick(places, rng), pick(places, rng), rng.random()
            if roll < 0.55 or here == there:
                lineup[here] = self._newcomer(rng)
            elif roll < 0.8:
                lineup.insert(there, lineup.pop(here))
            else:
                lineup[here], lineup[there] = lineup[there], lineup[here]
        return self.repair(np.array(lineup, np.float64), rng)

    def repair(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        """Keeps as many of its units as the constraints allow, in their places."""
        lineup: list[int] = candidate.astype(int).tolist()
        if self.is_valid(lineup):
            return candidate
        open_places, chosen = rng.permutation(self.size).tolist(), list(self.required)
        absent = []
        for unit in self.required:
            if holders := [place for place in open_places if lineup[place] == unit]:
                open_places.remove(holders[0])
            else:
                absent.append(unit)
        for unit in absent:
            lineup[open_places.pop()] = unit
        lost = []
        for place in open_places:
            if self._fits(lineup[place], chosen):
                chosen.append(lineup[place])
            else:
                lost.append(place)
        for place in lost:
            offers = chain((pick(self.pool, rng) for _ in range(TRIES)), self._cheapest)
            lineup[place] = next(unit for unit in offers if self._fits(unit, chosen))
            chosen.append(lineup[place])
        return np.array(lineup, np.float64)

    def _newcomer(self, rng: np.random.Generator) -> int:
        """Any unit may come, but in a long table those of high level and stats come more often."""
        if rng.random() < 0.5:
            return pick(self.pool, rng)
        return self._strongest[int(rng.random() ** 3 * len(self.pool))]

    def _fits(self, unit: int, chosen: list[int]) -> bool:
        if chosen.count(unit) >= self.copies:
            return False
        return self.budget == np.inf or self._least_cost([*chosen, unit]) <= self.budget

    def _least_cost(self, chosen: list[int]) -> float:
        """Of any whole lineup that has these units."""
        spare = [unit for unit in self._cheapest for _ in range(self.copies - chosen.count(unit))]
        return sum(self.costs[unit] for unit in [*chosen, *spare][: self.size])

    def _allowed(self) -> list[int]:
        roster, rules = self.roster, self.rules
        banned = {roster.find(name) for name in rules.ban}
        tribes = [roster.find_tribe(name) for name in rules.tribes]

        def obstacle(index: int) -> str | None:
            unit = roster.units[index]
            if unit.token or index in banned:
                return "a token" if unit.token else "banned"
            if rules.max_level is not None and unit.level > rules.max_level:
                return f"of level {unit.level}, above {rules.max_level}"
            is_outsider = tribes and not any(map(unit.is_of, tribes))
            return f"not of the tribes {', '.join(tribes)}" if is_outsider else None

        for index in self.required:
            if reason := obstacle(index):
                raise InputError(f"{roster.units[index].name} is required, but it is {reason}.")
        return [index for index in roster.draftable if not obstacle(index)]

    def _check_feasible(self) -> None:
        if not 0 < self.size <= len(self.pool) * self.copies:
            raise InputError(
                f"Only {len(self.pool)} units are allowed, too few for a lineup of "
                f"{self.size or 1}. Lower --size, raise --copies or loosen the constraints."
            )
        if len(self.required) > self.size:
            raise InputError(f"{len(self.required)} units are required in a lineup of {self.size}.")
        for index, count in Counter(self.required).items():
            if count > self.copies:
                name = self.roster.units[index].name
                raise InputError(f"{name} is required {count} times. Raise --copies.")
        if (least := self._least_cost(self.required)) > self.budget:
            raise InputError(
                f"The cheapest allowed lineup of {self.size} costs {least:g}, above "
                f"{self.rules.max_cost:g}. Raise --max-cost or lower --size."
            )


def as_lineup(candidate: Floats) -> Lineup:
    return tuple(candidate.astype(int).tolist())
