"""What mining has found, judged on fresh seeds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.estimates import Estimate, Z
from evo.studies.lineups.evaluator import EXAMPLES, FIGHTS, Evaluator
from evo.studies.lineups.metagame import Matchups, nash
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.racing import race
from evo.support.arrays import Floats
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import LineupSpace
from evo.tasks.battler.lineups.task import against

# As shares of a round's fights:
MATCHUP_SHARE, FIELD_SHARE, FIXED_FIELD_SHARE, COUNTER_SHARE = 1 / 250, 1 / 100, 1 / 25, 1 / 75
FEWEST_FIGHTS, AS_GOOD, CLOSE = 16, 0.05, 0.55
REPLY_SHARE, MOST_REPLY_FIGHTS = 0.15, 10_000
SPARE_FINALISTS = 28  # Fresh seeds may shift the mixture to them.


class Ranking(NamedTuple):
    """Best first. Only lineups with a weight may be orders of the same units."""

    lineups: list[Lineup]
    weights: Floats
    win_rates: Floats
    matrix: Floats

    @property
    def shares(self) -> Floats:
        """The weights. Against fixed opponents, those about as good as the best share alike."""
        is_close = self.win_rates >= self.win_rates.max() - AS_GOOD
        return self.weights if self.weights.any() else is_close / is_close.sum()

    @property
    def mixture(self) -> Mixture:
        return Mixture(lineups=tuple(self.lineups), weights=tuple(self.shares))

    def share_of(self, unit: int) -> float:
        """The weight of the lineups that have it."""
        return float(self.shares @ [unit in lineup for lineup in self.lineups])


class Reply(NamedTuple):
    lineup: Lineup
    win_rate: Estimate

    @property
    def is_ahead(self) -> bool:
        return self.win_rate.low > CLOSE


def matchup_margin(miner: Miner) -> float:
    """Half the 95% interval of an even matchup between finalists."""
    return Z / 2 / math.sqrt(miner.fights(MATCHUP_SHARE, FEWEST_FIGHTS))


def rank(miner: Miner, cap: int | None) -> Ranking:
    plan = miner.plan
    top = plan.top if cap is None else 1
    finalists = _finalists(miner, cap, top)
    fights = miner.fights(MATCHUP_SHARE / (1 if cap is None else 4), FEWEST_FIGHTS)
    final = Matchups(miner.referee, episode_seeds(Purpose.TEST, plan.seed, fights))
    matrix = final.matrix(finalists)
    if plan.opponents:
        weights = np.zeros(len(finalists))
        rates = scores_against(miner, finalists, plan.opponents, FIXED_FIELD_SHARE).mean(axis=1)
    else:
        weights = nash(matrix)
        rates = scores_against(
            miner,
            finalists,
            Mixture.even(miner.found(cap)),
            FIELD_SHARE / (1 if cap is None else 10),
        ).mean(axis=1)
    played = int(np.count_nonzero(weights))
    ranked = [finalists[index] for index in np.lexsort((-rates, -weights))]
    lineups = _distinct(ranked, played)[: max(top, played)]
    order = [finalists.index(lineup) for lineup in lineups]
    return Ranking(lineups, weights[order], rates[order], matrix[np.ix_(order, order)])


def counter(miner: Miner, lineup: Lineup) -> Reply:
    """The lineup found that does best against this one."""
    target, heat = Mixture.even([lineup]), miner.fights(COUNTER_SHARE)
    others = [other for other in miner.found(None) if other != lineup] or [lineup]
    best = race(miner.referee, others, target, miner.plan.seed, keep=1, heat=heat)
    return Reply(best[0], Estimate.of(scores_against(miner, best, target, MATCHUP_SHARE)[0]))


def best_replies(miner: Miner, rankings: dict[int | None, Ranking]) -> dict[int | None, Reply]:
    """What a fresh search finds against each cap's final mixture, where there is one."""
    replies = {}
    for number, (cap, ranking) in enumerate(
        rankings.items() if not miner.plan.opponents else (), 1
    ):
        best = miner.reply(cap, ranking.mixture.pruned, number)
        share = min(REPLY_SHARE, MOST_REPLY_FIGHTS / miner.plan.fights_a_round)
        rate = Estimate.of(scores_against(miner, [best], ranking.mixture, share)[0])
        replies[cap] = Reply(best, Estimate(0.5, 0) if ranking.mixture.played == [best] else rate)
    return replies


def final_evaluator(miner: Miner, ranking: Ranking) -> Evaluator | None:
    plan = miner.plan
    if plan.fights_a_round < EXAMPLES * FIGHTS:
        return None
    space = LineupSpace(plan.roster, plan.constraints, miner.found(None))
    field = plan.opponents or Mixture.even(ranking.lineups)
    evaluator = Evaluator(miner.referee, space, field, plan.seed)
    return None if evaluator.error is None else evaluator


def scores_against(miner: Miner, lineups: list[Lineup], field: Mixture, share: float) -> Floats:
    seeds = episode_seeds(Purpose.TEST, miner.plan.seed, miner.fights(share, FEWEST_FIGHTS))
    return against(miner.referee, lineups, field, seeds)


def _finalists(miner: Miner, cap: int | None, top: int) -> list[Lineup]:
    referee, field, seed = miner.referee, miner.plan.opponents, miner.plan.seed
    if field:
        heat = miner.fights(FIXED_FIELD_SHARE)
        leaders = race(referee, miner.found(cap), field, seed, keep=10 * top, heat=5 * heat)
        leaders = race(referee, leaders, field, seed + 1, keep=len(leaders), heat=top * heat)
        return _distinct(leaders)[:top]
    standings = miner.matchups.standings(miner.contenders(cap))
    played = len(standings.played)
    close = list(
        standings.lineups[
            : played + min(SPARE_FINALISTS, miner.fights(1 / 10_000)) // (1 if cap is None else 3)
        ]
    )
    others = [*standings.lineups, *miner.found(cap)[::-1]]
    return list(dict.fromkeys(close + _distinct(others)[:top]))


def _distinct(lineups: Sequence[Lineup], kept: int = 0) -> list[Lineup]:
    """The first `kept`, and then the first order of each other set of units."""
    firsts: dict[Lineup, Lineup] = {}
    for lineup in lineups:
        firsts.setdefault(tuple(sorted(lineup)), lineup)
    return list(dict.fromkeys([*lineups[:kept], *firsts.values()]))
