"""Lineup mining: rounds of best responses, to fixed opponents or to the metagame found so far."""

from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

import numpy as np
from pydantic import Field

from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.policies.policy import TaskId
from evo.studies.lineups.evaluator import Evaluator, ScreenedSpace
from evo.studies.lineups.metagame import Metagame
from evo.studies.lineups.racing import race
from evo.support.jobs import Plan
from evo.support.records import Record
from evo.support.seeds import MAX_SEED, Purpose, episode_seeds
from evo.tasks.battler.fights.simulator import Lineup, Simulator
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import Constraints, LineupSpace, as_lineup
from evo.tasks.battler.lineups.task import definition_for
from evo.tasks.battler.rosters.units import Roster
from evo.training.configuring import configure
from evo.training.loop import Training
from evo.training.runner import epochs_of, training_for

ROUND_FIGHTS, POLISH_NEIGHBOURS, POLISH_HEAT = 120_000, 150, 15_000
FINDS_A_ROUND = 2
CAP_ROUNDS_SHARE, MOST_CAPS = 0.08, 12
MATCHUP_FIGHTS = 500
FIRST_OPPONENTS = 20


class Round(Record):
    cap: int | None
    """The highest level allowed, if lower than the constraints' own."""
    lineups: tuple[Lineup, ...]


class Mining(Plan):
    """All that decides the result, and the rounds that are done."""

    file: ClassVar[str] = "mining.json"
    activity: ClassVar[str] = "Mining"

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


class Miner:
    def __init__(self, plan: Mining, workers: Workers) -> None:
        self.plan, self.simulator = plan, Simulator.of(plan.roster, workers)
        whole = LineupSpace(plan.roster, plan.constraints)
        self.spaces: dict[int | None, LineupSpace] = {None: whole}
        levels = sorted({plan.roster.units[index].level for index in whole.pool})[:-1]
        for level in levels[:: -(-len(levels) // MOST_CAPS) or 1]:
            with suppress(InputError):  # No lineup may exist under a low cap.
                capped = plan.constraints.replace(max_level=level, size=whole.size)
                self.spaces[level] = LineupSpace(plan.roster, capped)
        seeds = episode_seeds(Purpose.VALIDATION, plan.seed, MATCHUP_FIGHTS)
        self._metagames = {cap: Metagame(self.simulator, seeds) for cap in self.spaces}
        self._training(whole, Mixture.even([()]), 0)  # refuses an unfit method before any work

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
            found = Round(cap=cap, lineups=self._respond(cap, self.round_seed(number)))
            self.plan = self.plan.replace(done=(*self.plan.done, found))
            yield self.plan

    def round_seed(self, round_number: int) -> int:
        return self.plan.seed * 10**6 + round_number

    def found(self, cap: int | None) -> list[Lineup]:
        """Under this cap, and in the last round of the one below it."""
        own = [index for index, done in enumerate(self.plan.done) if done.cap == cap]
        first = own[0] if own else len(self.plan.done)
        rounds = self.plan.done[max(first - 1, 0) : first + len(own)]
        return list(dict.fromkeys(lineup for done in rounds for lineup in done.lineups))

    def metagame(self, cap: int | None) -> Metagame:
        self._metagames[cap].add(self.found(cap))
        return self._metagames[cap]

    def _training(self, space: LineupSpace, opponents: Mixture, seed: int) -> Training:
        definition = definition_for(self.simulator, space, opponents, TaskId(name="lineup"))
        settings = configure(definition, self.plan.method, {"steps": ROUND_FIGHTS, "seed": seed})
        return training_for(settings, definition, self.simulator.workers)

    def _respond(self, cap: int | None, seed: int) -> tuple[Lineup, ...]:
        rng, space, known = np.random.default_rng(seed), self.spaces[cap], self.found(cap)
        if self.plan.opponents:
            opponents, known = self.plan.opponents, known[-FINDS_A_ROUND:] * (seed % 2)
        elif known:
            opponents = self.metagame(cap).mixture()
        else:
            opponents = Mixture.even([as_lineup(space.sample(rng)) for _ in range(FIRST_OPPONENTS)])
        return self.search(space, opponents, known, seed)

    def search(
        self, space: LineupSpace, opponents: Mixture, known: list[Lineup], seed: int
    ) -> tuple[Lineup, ...]:
        """A short run on the task `lineup`, then a race of its best against their neighbours."""
        rng, space = np.random.default_rng(seed), LineupSpace(space.roster, space.rules, known)
        if (
            self.plan.screen
            and (evaluator := Evaluator(self.simulator, space, opponents, seed)).error
        ):
            space = ScreenedSpace(space, evaluator)
        training = self._training(space, opponents, seed)
        for _ in epochs_of(training):
            pass
        leaders = [training.champion.policy.vector, training.chains[0].best]
        nearby = [space.neighbour(leaders[n % 2], rng) for n in range(POLISH_NEIGHBOURS)]
        entrants = map(as_lineup, [*leaders, *nearby])
        best = race(self.simulator, entrants, opponents, seed, keep=FINDS_A_ROUND, heat=POLISH_HEAT)
        return tuple(best)
