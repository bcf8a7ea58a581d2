"""Lineup mining: rounds of best responses, to fixed opponents or to the metagame found so far."""

from collections.abc import Iterator

import numpy as np

from evo.policies.policy import TaskId
from evo.studies.lineups.evaluator import Evaluator, ScreenedSpace
from evo.studies.lineups.metagame import Matchups
from evo.studies.lineups.mining_plan import CAP_FIGHTS_SHARE, ROUNDS, Mining, Round, spaces_of
from evo.studies.lineups.racing import race
from evo.studies.lineups.replies import climb, sift
from evo.support.seeds import MAX_SEED, Purpose, episode_seeds
from evo.tasks.battler.fights.base import Lineup, Referee
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import LineupSpace, as_lineup
from evo.tasks.battler.lineups.task import against, definition_for
from evo.training.configuring import configure
from evo.training.loop import Training
from evo.training.runner import epochs_of, training_for

# As shares of a round's fights:
SHORTEST_SEARCH, LONGEST_SEARCH, RUN_SHARE = 0.06, 0.28, 0.05
MATCHUPS_SHARE, MATCHUP_SHARE = 0.35, 1 / 2000
FEWEST_RUN_FIGHTS, FEWEST_MATCHUP_FIGHTS, MOST_MATCHUP_FIGHTS = 10_000, 12, 2000
SMALL_LEAD, MOST_SEARCHES = 0.04, 20
SPARE_CONTENDERS, FINDS_A_SEARCH = 70, 2
SETTLED, CALM_ROUNDS = 0.51, 4
"""A cap needs no more rounds once so many in a row have found nothing above that win rate."""
UNSETTLED = 0.56
"""A lower cap gets half as many rounds again for as long as they find more."""
FIRST_OPPONENTS, SEEDS_A_ROUND = 20, 1000
ROUNDS_A_RUN, WORTHY = 3, 0.505


def _share_of(cap: int | None) -> float:
    """Of a round's fights."""
    return 1 if cap is None else CAP_FIGHTS_SHARE


class Miner:
    def __init__(self, plan: Mining, referee: Referee) -> None:
        self.plan, self.referee, self.spaces = plan, referee, spaces_of(plan)
        fights = min(self.fights(MATCHUP_SHARE, FEWEST_MATCHUP_FIGHTS), MOST_MATCHUP_FIGHTS)
        self.matchups = Matchups(referee, episode_seeds(Purpose.VALIDATION, plan.seed, fights))
        # This refuses an unfit method before any work.
        self._training(self.spaces[None], Mixture.even([()]), 0)

    def fights(self, share: float, fewest: int = 1) -> int:
        return max(round(share * self.plan.fights_a_round), fewest)

    def play_rounds(self) -> Iterator[Mining]:
        """Yields the plan after each. Low caps come first, since their lineups are valid above."""
        for cap in self.spaces:
            while not self._is_done(cap):
                self.plan = self.plan.replace(done=(*self.plan.done, self._round(cap)))
                yield self.plan

    def found(self, cap: int | None) -> list[Lineup]:
        """Under this cap, and in the last round of the one below it."""
        own = [index for index, done in enumerate(self.plan.done) if done.cap == cap]
        first = own[0] if own else len(self.plan.done)
        rounds = self.plan.done[max(first - 1, 0) : first + len(own)]
        return list(dict.fromkeys(lineup for done in rounds for lineup in done.lineups))

    def contenders(self, cap: int | None) -> list[Lineup]:
        own = [done for done in self.plan.done if done.cap == cap] or self.plan.done
        return list(own[-1].contenders if own else ()) or self.found(cap)

    def reply(self, cap: int | None, opponents: Mixture, number: int) -> Lineup:
        """The best of a round's worth of searches. `number` gives it seeds of its own."""
        seed = self._seed(len(self.plan.done) + number)
        fights = self.fights(LONGEST_SEARCH * _share_of(cap))
        searches = (self._search(n, cap, opponents, [], fights, seed + 20 * n) for n in range(3))
        finds = [lineup for leaders in searches for lineup in leaders]
        return race(self.referee, finds, opponents, seed, keep=1, heat=self.fights(0.03))[0]

    def _is_done(self, cap: int | None) -> bool:
        plan, own = self.plan, [done.best_reply for done in self.plan.done if done.cap == cap]
        rounds = plan.cap_rounds or max(round(0.08 * plan.rounds), 1)
        # More rounds than usual ask for more patience too.
        calm = max(CALM_ROUNDS * plan.rounds // ROUNDS // (1 if cap is None else 2), 2)
        is_settled = len(own) >= calm and max(own[-calm:]) <= SETTLED
        if plan.cap_rounds and not plan.opponents and own and own[-1] > UNSETTLED:
            rounds += rounds // 2
        return is_settled or len(own) >= (plan.rounds if cap is None else rounds)

    def _seed(self, round_number: int) -> int:
        return (self.plan.seed * 10**6 + round_number) * SEEDS_A_ROUND % (MAX_SEED - SEEDS_A_ROUND)

    def _round(self, cap: int | None) -> Round:
        seed, finds = self._seed(len(self.plan.done)), list[Lineup]()
        if field := self.plan.opponents:
            for number in range(3):
                fights = self.fights(LONGEST_SEARCH)
                finds += self._search(number, cap, field, finds, fights, seed + 20 * number)
            return Round(cap=cap, lineups=tuple(finds))
        contenders, last = self.contenders(cap), self.plan.done[-1:]
        rates = [last[0].best_reply if last and last[0].cap == cap else 1.0]
        if last and last[0].cap != cap:  # Few of a lower cap's will be of any use.
            contenders = contenders[-FIRST_OPPONENTS:]
        number, left = 0, self.fights((1 - MATCHUPS_SHARE) * _share_of(cap))
        while left > 0 and number < MOST_SEARCHES:
            standings = self._mixture(cap, contenders, seed := seed + 20)
            contenders = self._thinned(contenders, standings)
            fights = int(self._effort(max(rates[-2:])) * _share_of(cap))
            opponents = standings.pruned
            leaders = self._search(number, cap, opponents, list(standings.lineups), fights, seed)
            new = [lineup for lineup in leaders if lineup not in contenders][:FINDS_A_SEARCH]
            seeds = episode_seeds(Purpose.TRAINING, seed, fights // 100 + 8)
            scores = against(self.referee, new, opponents, seeds).mean(axis=1)
            worthy = [own for own, rate in zip(new, scores, strict=True) if rate > WORTHY]
            contenders += worthy if contenders else new
            rates.append(scores.max(initial=0.5))
            finds += new
            number, left = number + 1, left - fights
        return Round(
            cap=cap, lineups=tuple(finds), contenders=tuple(contenders), best_reply=max(rates[1:])
        )

    def _effort(self, best_reply: float) -> int:
        """While the mixture is easy to beat, many short searches gain more than few long ones."""
        share = LONGEST_SEARCH * min((SMALL_LEAD / max(best_reply - 0.5, SMALL_LEAD)) ** 2, 1)
        return min(self.fights(max(share, SHORTEST_SEARCH), 1000), self.fights(LONGEST_SEARCH))

    def _mixture(self, cap: int | None, contenders: list[Lineup], seed: int) -> Mixture:
        if contenders:
            return self.matchups.standings(contenders)
        rng, space = np.random.default_rng(seed), self.spaces[cap]
        return Mixture.even([as_lineup(space.sample(rng)) for _ in range(FIRST_OPPONENTS)])

    def _thinned(self, lineups: list[Lineup], standings: Mixture) -> list[Lineup]:
        """The matchups of all that were ever found would cost more than the searches."""
        spare = min(SPARE_CONTENDERS, self.fights(1 / 1000))
        kept = set(standings.lineups[: len(standings.played) + spare])
        return [lineup for lineup in lineups if lineup in kept]

    def _search(
        self,
        number: int,
        cap: int | None,
        opponents: Mixture,
        recent: list[Lineup],
        fights: int,
        seed: int,
    ) -> list[Lineup]:
        """A climb: in turn from scratch, and from all that is known. Now and then from a run."""
        space, starts = self.spaces[cap], list[Lineup]()
        known = list(dict.fromkeys([*recent, *self.contenders(cap), *self.found(cap)[::-1]]))
        if (
            number == 2
            and len(self.plan.done) % ROUNDS_A_RUN == 0
            and self.fights(RUN_SHARE) >= FEWEST_RUN_FIGHTS
        ):
            starts = self._run(space, opponents, known, seed)
        elif number % 2:
            starts = known
        if not starts:  # A small budget learns more from many lineups than from few, played often.
            sifted = max(fights // 6, min(fights // 2, 2000))
            turn, fights = 2 * (seed // SEEDS_A_ROUND) + number // 2, fights - sifted
            starts = sift(self.referee, space, opponents, sifted, seed, turn)
        starts = starts or [as_lineup(space.sample(np.random.default_rng(seed)))]
        return climb(self.referee, space, opponents, starts, fights, seed)

    def _training(self, space: LineupSpace, opponents: Mixture, seed: int) -> Training:
        definition = definition_for(self.referee, space, opponents, TaskId(name="lineup"))
        given = {"steps": self.fights(RUN_SHARE), "seed": seed}
        return training_for(
            configure(definition, self.plan.method, given), definition, self.referee.workers
        )

    def _run(
        self, space: LineupSpace, opponents: Mixture, known: list[Lineup], seed: int
    ) -> list[Lineup]:
        """On the task `lineup`."""
        space = LineupSpace(space.roster, space.rules, known)
        if (
            self.plan.screen
            and (evaluator := Evaluator(self.referee, space, opponents, seed)).error
        ):
            space = ScreenedSpace(space, evaluator)
        training = self._training(space, opponents, seed)
        for _ in epochs_of(training):
            pass
        return [as_lineup(training.champion.policy.vector), as_lineup(training.chains[0].best)]
