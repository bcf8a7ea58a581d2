"""Lineup mining: rounds of best responses, to fixed opponents or to the metagame found so far."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from pydantic import Field

from evo.arrays import Floats
from evo.errors import InputError
from evo.listing import Listing
from evo.policies.policy import TaskId
from evo.records import Record
from evo.studies.lineups.evaluator import Evaluator, ScreenedSpace
from evo.studies.lineups.metagame import Metagame
from evo.studies.lineups.racing import race
from evo.tasks.battler.lineup import against, listing_for
from evo.tasks.battler.lineup_files import Mixture
from evo.tasks.battler.lineup_space import Constraints, LineupSpace, as_lineup
from evo.tasks.battler.ring import Lineup, Ring
from evo.tasks.battler.units import Roster
from evo.training.loop import Training
from evo.training.runner import epochs_of
from evo.training.seeds import MAX_SEED, Purpose, episode_seeds
from evo.training.settings import configure
from evo.workers import Workers

ROUND_FIGHTS, POLISH_NEIGHBOURS, POLISH_HEAT = 120_000, 150, 15_000
FINDS_A_ROUND = 2
CAP_ROUNDS_SHARE, MOST_CAPS = 0.08, 12
MATCHUP_FIGHTS, FINAL_MATCHUP_FIGHTS, FINAL_FIGHTS = 500, 4000, 40_000


class Round(Record):
    cap: int | None
    """The highest level allowed, if lower than the constraints' own."""
    lineups: tuple[Lineup, ...]


class Mining(Record):
    """All that decides the result, and the rounds that are done."""

    roster: Roster
    constraints: Constraints
    opponents: Mixture | None = None
    seed: int = Field(0, ge=0, le=MAX_SEED // 10**6)
    rounds: int = Field(24, ge=1, le=1000)
    top: int = Field(10, ge=1, le=100)
    method: str = "genetic"
    screen: bool = False
    command: str = ""
    done: tuple[Round, ...] = ()


class Ranking(NamedTuple):
    """Lineups with distinct sets of units, best first, scored on fresh seeds."""

    lineups: list[Lineup]
    weights: Floats
    win_rates: Floats
    matrix: Floats


class Miner:
    def __init__(self, plan: Mining, workers: Workers) -> None:
        self.plan, self.ring = plan, Ring.of(plan.roster, workers)
        whole = LineupSpace(plan.roster, plan.constraints)
        self.spaces: dict[int | None, LineupSpace] = {None: whole}
        levels = sorted({plan.roster.units[index].level for index in whole.pool})[:-1]
        for level in levels[:: -(-len(levels) // MOST_CAPS) or 1]:
            with suppress(InputError):  # No lineup may exist under a low cap.
                capped = plan.constraints.replace(max_level=level, size=whole.size)
                self.spaces[level] = LineupSpace(plan.roster, capped)
        seeds = episode_seeds(Purpose.VALIDATION, plan.seed, MATCHUP_FIGHTS)
        self.metagames = {cap: Metagame(self.ring, seeds) for cap in self.spaces}
        self.settings = configure(
            self._listing(whole, Mixture.even([()])), plan.method, {"steps": ROUND_FIGHTS}
        )
        Training(
            self.settings, self._listing(whole, Mixture.even([()])), workers
        )  # checks the method

    @property
    def schedule(self) -> list[int | None]:
        """Each round's cap. The low ones come first, since their lineups are valid above them."""
        each = max(round(CAP_ROUNDS_SHARE * self.plan.rounds), 1)
        caps: list[int | None] = [
            cap for cap in self.spaces if cap is not None for _ in range(each)
        ]
        return caps + [None] * self.plan.rounds

    def play_rounds(self) -> Iterator[Mining]:
        """Yields the plan after each round."""
        for number, cap in list(enumerate(self.schedule))[len(self.plan.done) :]:
            found = Round(cap=cap, lineups=self._respond(cap, self._seed(number)))
            self.plan = self.plan.replace(done=(*self.plan.done, found))
            yield self.plan

    def ranking(self, cap: int | None) -> Ranking:
        plan, found = self.plan, self._found(cap)
        top, field = (plan.top if cap is None else 1), plan.opponents or Mixture.even(found)
        if plan.opponents:
            leaders = race(self.ring, found, field, plan.seed, keep=3 * top, heat=10 * FINAL_FIGHTS)
            finalists = _distinct(
                race(
                    self.ring,
                    leaders,
                    field,
                    plan.seed + 1,
                    keep=len(leaders),
                    heat=FINAL_FIGHTS * len(leaders),
                )
            )[:top]
        else:
            metagame = self._metagame(cap)
            weights = metagame.weights()
            order = np.lexsort((-(metagame.matrix @ weights), -weights))
            finalists = _distinct([metagame.lineups[index] for index in order])
            finalists = finalists[: max(top, int(np.count_nonzero(weights))) + 4]
        final = Metagame(
            self.ring, episode_seeds(Purpose.TEST, plan.seed, FINAL_MATCHUP_FIGHTS), finalists
        )
        weights = np.zeros(len(finalists)) if plan.opponents else final.weights()
        fights = FINAL_FIGHTS if plan.opponents else FINAL_FIGHTS // 4
        rates = against(
            self.ring, finalists, field, episode_seeds(Purpose.TEST, plan.seed, fights)
        ).mean(1)
        order = np.lexsort((-rates, -weights))[: max(top, int(np.count_nonzero(weights)))]
        lineups = [finalists[index] for index in order]
        return Ranking(lineups, weights[order], rates[order], final.matrix[np.ix_(order, order)])

    def counters(self, lineups: Sequence[Lineup]) -> list[tuple[Lineup, float]]:
        """For each, the lineup found that does best against it, and its rate on fresh seeds."""
        seeds, counters = episode_seeds(Purpose.TEST, self.plan.seed, FINAL_MATCHUP_FIGHTS), []
        for lineup in lineups:
            target, others = Mixture.even([lineup]), [x for x in self._found(None) if x != lineup]
            (best,) = race(self.ring, others or [lineup], target, self.plan.seed, keep=1, heat=8000)
            counters.append((best, float(against(self.ring, [best], target, seeds).mean())))
        return counters

    def challenger(self, ranking: Ranking) -> tuple[Lineup, float]:
        """What one more search finds against the final mixture, and its rate on fresh seeds."""
        mixture = Mixture(lineups=tuple(ranking.lineups), weights=tuple(ranking.weights))
        best = self._search(
            self.spaces[None], mixture, ranking.lineups, self._seed(len(self.plan.done))
        )[:1]
        seeds = episode_seeds(Purpose.TEST, self.plan.seed, FINAL_MATCHUP_FIGHTS)
        return best[0], float(against(self.ring, best, mixture, seeds).mean())

    def evaluator(self, ranking: Ranking) -> Evaluator:
        space = LineupSpace(self.plan.roster, self.plan.constraints, self._found(None))
        return Evaluator(
            self.ring, space, self.plan.opponents or Mixture.even(ranking.lineups), self.plan.seed
        )

    def _seed(self, round_number: int) -> int:
        return self.plan.seed * 10**6 + round_number

    def _found(self, cap: int | None) -> list[Lineup]:
        """Under this cap, and in the last round of the one below it."""
        own = [index for index, done in enumerate(self.plan.done) if done.cap == cap]
        first = own[0] if own else len(self.plan.done)
        rounds = self.plan.done[max(first - 1, 0) : first + len(own)]
        return list(dict.fromkeys(lineup for done in rounds for lineup in done.lineups))

    def _metagame(self, cap: int | None) -> Metagame:
        self.metagames[cap].add(self._found(cap))
        return self.metagames[cap]

    def _listing(self, space: LineupSpace, opponents: Mixture) -> Listing:
        return listing_for(self.ring, space, opponents, TaskId(name="lineup"))

    def _respond(self, cap: int | None, seed: int) -> tuple[Lineup, ...]:
        rng, space, known = np.random.default_rng(seed), self.spaces[cap], self._found(cap)
        if self.plan.opponents:
            opponents, known = self.plan.opponents, known[-FINDS_A_ROUND:] * (seed % 2)
        elif known:
            opponents = self._metagame(cap).mixture()
        else:
            opponents = Mixture.even([as_lineup(space.sample(rng)) for _ in range(20)])
        return self._search(space, opponents, known, seed)

    def _search(
        self, space: LineupSpace, opponents: Mixture, known: list[Lineup], seed: int
    ) -> tuple[Lineup, ...]:
        """A short run on the task `lineup`, then a race of its best against their neighbours."""
        rng, space = np.random.default_rng(seed), LineupSpace(space.roster, space.rules, known)
        if self.plan.screen and (evaluator := Evaluator(self.ring, space, opponents, seed)).error:
            space = ScreenedSpace(space, evaluator)
        listing = self._listing(space, opponents)
        training = Training(self.settings.replace(seed=seed), listing, self.ring.workers)
        for _ in epochs_of(training):
            pass
        leaders = [training.champion.policy.vector, training.chains[0].best]
        nearby = [space.neighbour(leaders[n % 2], rng) for n in range(POLISH_NEIGHBOURS)]
        entrants = map(as_lineup, [*leaders, *nearby])
        return tuple(
            race(self.ring, entrants, opponents, seed, keep=FINDS_A_ROUND, heat=POLISH_HEAT)
        )


def _distinct(lineups: Sequence[Lineup]) -> list[Lineup]:
    """The first order of each set of units."""
    firsts: dict[Lineup, Lineup] = {}
    for lineup in lineups:
        firsts.setdefault(tuple(sorted(lineup)), lineup)
    return list(firsts.values())
