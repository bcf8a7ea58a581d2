"""Self-play: whom a policy trains against, who judges it, and its rating."""

import math
from collections.abc import Mapping, Sequence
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


def opponents(
    present: Policy, past: list[Policy], random: Policy, epoch: int
) -> tuple[Policy, ...]:
    """Random play leads to positions that a policy's own style never does."""
    older, newer = past[epoch % len(past)], past[-1 - epoch % min(len(past), 3)]
    return present, older, present, newer, random


def judges(standard: Sequence[Policy], past: Sequence[Policy]) -> tuple[Policy, ...]:
    """The task's own opponents and the past selves in turn, so that each get half of the games."""
    rounds = range(max(len(standard), len(past)))
    return tuple(group[at % len(group)] for at in rounds for group in (standard, past))


def random_player(arena: Arena) -> Policy:
    return look_up("player", RANDOM, arena.scripted_players())


def opening_for(arena: Arena, workers: Workers) -> int:
    """Without luck, two players would play the same two games again and again."""
    if arena.has_luck:
        return 0
    player, seeds = random_player(arena), np.arange(GAMES_FOR_LENGTH)
    length = arena.score(player, seeds, Context(opponents=(player,)), workers).steps / len(seeds)
    return math.ceil(length * OPENING_SHARE)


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
