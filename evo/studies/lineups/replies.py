"""Search for the lineups that do best against a mixture."""

from collections.abc import Sequence

import numpy as np

from evo.studies.lineups.racing import race
from evo.studies.lineups.sampling import draw, varied
from evo.support.randomness import pick
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import Lineup, Referee
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import LineupSpace

LEADERS = 4
HEATS, FEWEST_NEIGHBOURS = 4, 16
GENERATIONS, FEWEST_GENERATIONS = 8, 2
SIFTINGS, KEPT_SHARE, MOST_SIFTED, MOST_STARTS = 8, 0.15, 3000, 600


def sift(
    referee: Referee, space: LineupSpace, opponents: Mixture, fights: int, seed: int, turn: int
) -> list[Lineup]:
    """From scratch, by cross-entropy: the units of the best random lineups make up the next ones.

    A fight tells of all its units, and its margin tells something even if every fight is lost.
    """
    rng, window = np.random.default_rng(seed), np.array(space.pool)
    tribes, bridges = [], np.zeros(0, np.int64)
    if place := turn % (len(space.kin) + 1):  # A tribe pays only once several are in.
        tribes = [space.kin[place - 1], *[pick(space.kin, rng)] * (rng.random() < 0.6)]
        if tribes[0] is not tribes[-1]:  # Two pay together where a unit counts for both.
            bridges = np.intersect1d(tribes[0], tribes[1])
    for kin in tribes:
        window = np.concatenate([window, np.repeat(kin, -(-3 * len(space.pool) // len(kin)))])
    count, best = min(max(fights // SIFTINGS, 1), MOST_SIFTED), np.zeros((0, space.size), np.int64)
    for sifting in range(SIFTINGS):
        fixed = rng.choice(bridges, (count, 1)) if len(bridges) else None
        lineups = draw(space, window, count, rng, fixed)
        if not len(lineups):
            break
        seeds = episode_seeds(Purpose.TRAINING, seed, len(lineups), sifting * count)
        rows = np.arange(len(lineups))
        margins = referee.margins(lineups, opponents.lineups, rows, opponents.draw(seeds), seeds)
        best = lineups[np.argsort(-margins.ravel(), kind="stable")[: int(KEPT_SHARE * count) + 1]]
        window = np.concatenate([best.ravel(), rng.choice(space.pool, len(best) // 2 + 1)])
    return [tuple(lineup) for lineup in best[:MOST_STARTS].tolist()]


def climb(
    referee: Referee,
    space: LineupSpace,
    opponents: Mixture,
    starts: Sequence[Lineup],
    fights: int,
    seed: int,
) -> list[Lineup]:
    """The leaders, best first, after generations in which they race their neighbours."""
    rng = np.random.default_rng(seed)
    generations = min(max(fights // 1000, FEWEST_GENERATIONS), GENERATIONS)
    heat = fights // (generations + 1) // HEATS
    # More fights go half to more neighbours, and half to knowing each better.
    count = max(round(7 * heat**0.5), FEWEST_NEIGHBOURS) if heat > 200 else max(heat // 2, 8)
    leaders = race(referee, starts[: heat // 2 + 1], opponents, seed, keep=LEADERS, heat=heat)
    proven = np.concatenate([np.ravel(starts[:MOST_STARTS]), *opponents.lineups])
    proven = np.intersect1d(proven, space.pool)
    for generation in range(1, generations + 1):
        parents = np.array(leaders)[(rng.random(2 * count) ** 2 * len(leaders)).astype(int)]
        donors = np.concatenate([rng.choice(proven, 2 * count), rng.choice(space.pool, count)])
        entrants = np.vstack([leaders, varied(space, parents, donors, rng)[:count]])
        leaders = race(
            referee, entrants, opponents, seed + generation, keep=LEADERS, heat=heat, seeded=2
        )
    return leaders
