"""Find the best of many lineups without playing all of them at length."""

from collections.abc import Iterable

import numpy as np

from evo.support.arrays import Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import Lineup, Referee, points
from evo.tasks.battler.lineups.files import Mixture

CUT = 3
TELLING_FIGHTS = 100
"""Until about so many are played, their margins tell more than their results."""


def race(
    referee: Referee,
    entrants: Iterable[Lineup] | Ints,
    opponents: Mixture,
    seed: int,
    *,
    keep: int,
    heat: int,
    seeded: int = 0,
) -> list[Lineup]:
    """The best `keep`, in order. Each heat shares `heat` fights among a third of the last.

    The first `seeded` entrants cannot drop out before the last heat.
    """
    rows = map(tuple, entrants.tolist()) if isinstance(entrants, np.ndarray) else entrants
    lineups = np.array(list(dict.fromkeys(rows)))
    wins, leads, played = np.zeros(len(lineups)), np.zeros(len(lineups)), 0
    running = np.arange(len(lineups))
    while True:
        seeds = episode_seeds(Purpose.VALIDATION, seed, max(heat // len(running), 1), played)
        margins = referee.margins(
            lineups, opponents.lineups, running[:, None], opponents.draw(seeds), seeds
        )
        wins[running] += points(margins).sum(axis=1)
        leads[running] += margins.sum(axis=1) / max(np.abs(margins).mean(), 1)
        played += len(seeds)
        merits = wins + leads / (1 + (played / TELLING_FIGHTS) ** 2)
        order = running[np.argsort(-merits[running], kind="stable")]
        count = -(-len(running) // CUT)
        if count <= keep or len(running) <= keep + 2 * seeded:
            return list(map(tuple, lineups[order[:keep]].tolist()))
        running = order[(np.arange(len(order)) < count) | (order < seeded)]
