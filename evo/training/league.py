"""Self-play: whom a policy trains against, who judges it, and its rating."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from evo.arenas.base import RANDOM, Arena
from evo.arenas.scores import Context
from evo.errors import look_up
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.support.arrays import Floats, Ints

SNAPSHOTS = 8
OPENING_SHARE = 1 / 3  # of a game between random players
GAMES_FOR_LENGTH = 32
PRIOR_GAMES = 1  # A drawn game against each rival keeps the ratings finite.
ELO_SCALE = 400 / np.log(10)


class League:
    """A run's past selves, and the games against them."""

    def __init__(self, arena: Arena, workers: Workers) -> None:
        self._arena, self._workers = arena, workers
        self.snapshots: list[Policy] = []

    @cached_property
    def random_player(self) -> Policy:
        return look_up("player", RANDOM, self._arena.scripted_players())

    @cached_property
    def opening(self) -> int:
        """Without luck, two players would play the same two games again and again."""
        if self._arena.has_luck:
            return 0
        player, seeds = self.random_player, np.arange(GAMES_FOR_LENGTH)
        scores = self._arena.score(player, seeds, Context(opponents=(player,)), self._workers)
        return math.ceil(scores.steps / len(seeds) * OPENING_SHARE)

    def snapshot_if_due(self, present: Policy, progress: float) -> None:
        if len(self.snapshots) <= progress * SNAPSHOTS:
            self.snapshots.append(present)

    def training_context(self, present: Policy, epoch: int, noise: float) -> Context:
        """Random play leads to positions that a policy's own style never does."""
        past = self.snapshots
        older, newer = past[epoch % len(past)], past[-1 - epoch % min(len(past), 3)]
        opponents = present, older, present, newer, self.random_player
        return Context(opponents=opponents, noise=noise, opening=self.opening)

    def validation_context(self, standard: Sequence[Policy], judges: int) -> Context:
        """The task's own opponents and the first past selves in turn, each in half of the games."""
        past = self.snapshots[:judges]
        rounds = range(max(len(standard), len(past)))
        opponents = tuple(group[at % len(group)] for at in rounds for group in (standard, past))
        return Context(opponents=opponents, opening=self.opening)


def elo_ratings(
    arena: Arena, players: Mapping[str, Policy], seeds: Ints, opening: int, workers: Workers
) -> dict[str, float]:
    """From a round robin, with the first player at 0. Each plays against a table of the other."""

    def win_rate(player: Policy, rival: Policy) -> float:
        context = Context(opponents=(rival,), opening=opening)
        return arena.score(player, seeds, context, workers).win_rate

    policies = list(players.values())
    wins = np.zeros((len(policies), len(policies)))
    for a, b in combinations(range(len(policies)), 2):
        share = (win_rate(policies[a], policies[b]) + 1 - win_rate(policies[b], policies[a])) / 2
        wins[a, b], wins[b, a] = np.array([share, 1 - share]) * 2 * len(seeds) + PRIOR_GAMES / 2
    return dict(zip(players, bradley_terry(wins).tolist(), strict=True))


def bradley_terry(wins: Floats) -> Floats:
    """Elo ratings by maximum likelihood, with Zermelo's iteration."""
    strengths = np.ones(len(wins))
    for _ in range(10_000):
        strengths = wins.sum(1) / ((wins + wins.T) / np.add.outer(strengths, strengths)).sum(1)
        strengths /= strengths[0]
    return np.asarray(ELO_SCALE * np.log(strengths))
