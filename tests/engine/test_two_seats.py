from dataclasses import replace

import nim
import numpy as np
import pytest

from evo.arenas.scores import Context
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.problems.families import Architecture, NetworkTask
from evo.training.configuring import configure
from evo.training.loop import Training

SEEDS = np.arange(400)


def score(policy, *opponents):
    return nim.ARENA.score(policy, SEEDS, Context(opponents=opponents), Workers(2))


def test_seeds_alternate_the_seats():
    perfect = nim.PLAYERS["perfect"]
    assert score(perfect, perfect).values[0].tolist() == [1, 0] * 200


def test_opponents_share_the_seeds_evenly():
    perfect, random = nim.PLAYERS["perfect"], nim.PLAYERS["random"]
    mixed = score(perfect, perfect, random).values[0]
    assert not mixed[1::4].any()
    assert np.array_equal(mixed[3::4], score(perfect, random).values[0, 3::4])


def test_masks_keep_networks_legal():
    task = NetworkTask(nim.ARENA, Architecture(hidden=(3,)))
    rng = np.random.default_rng(0)
    for _ in range(20):
        policy = task.policy(task.space.sample(rng))
        played = score(policy, policy)
        # Taking more stones than are left would end a game without a winner.
        assert played.values.mean() > 0.25
        assert played.metrics["moves"].min() >= 1


def test_annealing_learns_both_decisions():
    given = {"epochs": 60, "hidden": (), "episodes": 32, "target": 0.5, "seed": 1}
    training = Training(configure(nim.DEFINITION, "anneal", given), nim.DEFINITION, Workers(2))
    while not training.finished:
        training.advance()
    assert score(training.champion.policy, nim.PLAYERS["perfect"]).values[0, ::2].all()


def test_two_seats_need_an_opponent():
    with pytest.raises(InputError, match="needs an opponent"):
        score(nim.PLAYERS["random"])


def test_self_play_needs_no_other_opponent():
    definition = replace(nim.DEFINITION, context=Context())
    given = {"epochs": 60, "hidden": (), "episodes": 32, "opponent": "self"}
    training = Training(configure(definition, "es", given), definition, Workers(2))
    while not training.finished:
        training.advance()
    assert len(training.league.snapshots) == 8
    assert score(training.champion.policy, nim.PLAYERS["random"]).values.mean() > 0.7


def test_a_metric_is_averaged_where_it_is_defined():
    figures = nim.ARENA.figures({"aim": np.array([[1, np.nan, 3, np.inf]]), "age": np.ones((1, 4))})
    assert figures == {"aim": 2, "aim_undefined": 0.5, "age": 1}
