"""Find the best of many lineups without playing all of them at length."""

from collections.abc import Iterable

import numpy as np

from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.simulator import Lineup, Simulator
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.task import against

CUT = 3


def race(
    simulator: Simulator,
    entrants: Iterable[Lineup],
    opponents: Mixture,
    seed: int,
    *,
    keep: int,
    heat: int,
) -> list[Lineup]:
    """The best `keep`, in order. Each heat shares `heat` fights among a third of the last."""
    lineups = list(dict.fromkeys(entrants))
    totals, played = np.zeros(len(lineups)), 0
    while True:
        seeds = episode_seeds(Purpose.VALIDATION, seed, max(heat // len(lineups), 16), played)
        totals, played = (
            totals + against(simulator, lineups, opponents, seeds).sum(1),
            played + len(seeds),
        )
        kept = np.argsort(-totals, kind="stable")[: max(-(-len(lineups) // CUT), keep)]
        lineups, totals = [lineups[index] for index in kept], totals[kept]
        if len(lineups) <= keep:
            return lineups
