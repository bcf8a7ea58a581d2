"""What mining has found, judged on fresh seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.evaluator import Evaluator
from evo.studies.lineups.metagame import Metagame
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.racing import race
from evo.support.arrays import Floats
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.simulator import Lineup
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import LineupSpace
from evo.tasks.battler.lineups.task import against

MATCHUP_FIGHTS, FIELD_FIGHTS, FIXED_FIELD_FIGHTS = 4000, 10_000, 40_000
COUNTER_HEAT = 8000
SPARE_FINALISTS = 4  # Fresh seeds may shift the mixture to them.


class Ranking(NamedTuple):
    """Lineups with distinct sets of units, best first."""

    lineups: list[Lineup]
    weights: Floats
    win_rates: Floats
    matrix: Floats


def rank(miner: Miner, cap: int | None) -> Ranking:
    plan = miner.plan
    top = plan.top if cap is None else 1
    finalists = _finalists(miner, cap, top)
    final = Metagame(
        miner.simulator, episode_seeds(Purpose.TEST, plan.seed, MATCHUP_FIGHTS), finalists
    )
    if plan.opponents:
        weights = np.zeros(len(finalists))
        rates = _win_rates(miner, finalists, plan.opponents, FIXED_FIELD_FIGHTS)
    else:
        weights = final.weights()
        rates = _win_rates(miner, finalists, Mixture.even(miner.found(cap)), FIELD_FIGHTS)
    order = np.lexsort((-rates, -weights))[: max(top, int(np.count_nonzero(weights)))]
    lineups = [finalists[index] for index in order]
    return Ranking(lineups, weights[order], rates[order], final.matrix[np.ix_(order, order)])


def counter(miner: Miner, lineup: Lineup) -> tuple[Lineup, float]:
    """The lineup found that does best against this one, and its win rate."""
    target = Mixture.even([lineup])
    others = [other for other in miner.found(None) if other != lineup] or [lineup]
    best = race(miner.simulator, others, target, miner.plan.seed, keep=1, heat=COUNTER_HEAT)
    return best[0], _win_rates(miner, best, target, MATCHUP_FIGHTS).item()


def challenger(miner: Miner, ranking: Ranking) -> tuple[Lineup, float]:
    """What one more search finds against the final mixture, and its win rate."""
    mixture = Mixture(lineups=tuple(ranking.lineups), weights=tuple(ranking.weights))
    seed = miner.round_seed(len(miner.plan.done))
    best = miner.search(miner.spaces[None], mixture, ranking.lineups, seed)[0]
    return best, _win_rates(miner, [best], mixture, MATCHUP_FIGHTS).item()


def final_evaluator(miner: Miner, ranking: Ranking) -> Evaluator:
    plan = miner.plan
    space = LineupSpace(plan.roster, plan.constraints, miner.found(None))
    return Evaluator(
        miner.simulator, space, plan.opponents or Mixture.even(ranking.lineups), plan.seed
    )


def _win_rates(miner: Miner, lineups: list[Lineup], field: Mixture, fights: int) -> Floats:
    seeds = episode_seeds(Purpose.TEST, miner.plan.seed, fights)
    return np.asarray(against(miner.simulator, lineups, field, seeds).mean(axis=1))


def _finalists(miner: Miner, cap: int | None, top: int) -> list[Lineup]:
    simulator, field, seed = miner.simulator, miner.plan.opponents, miner.plan.seed
    if field:
        leaders = race(
            simulator, miner.found(cap), field, seed, keep=3 * top, heat=10 * FIXED_FIELD_FIGHTS
        )
        heat = FIXED_FIELD_FIGHTS * len(leaders)
        return _distinct(race(simulator, leaders, field, seed + 1, keep=len(leaders), heat=heat))[
            :top
        ]
    metagame = miner.metagame(cap)
    weights = metagame.weights()
    order = np.lexsort((-(metagame.matrix @ weights), -weights))
    count = max(top, int(np.count_nonzero(weights))) + SPARE_FINALISTS
    return _distinct([metagame.lineups[index] for index in order])[:count]


def _distinct(lineups: Sequence[Lineup]) -> list[Lineup]:
    """The first order of each set of units."""
    firsts: dict[Lineup, Lineup] = {}
    for lineup in lineups:
        firsts.setdefault(tuple(sorted(lineup)), lineup)
    return list(firsts.values())
