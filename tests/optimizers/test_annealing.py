import math

import numpy as np
import pytest

from evo.errors import InputError
from evo.optimizers.annealing import Annealer, AnnealingTuning, acceptance
from evo.optimizers.spaces import Reals


def annealer(size=5, **tuning):
    space = Reals(size, lambda rng: np.ones(size))
    return Annealer(space, np.ones(size), AnnealingTuning(**tuning), np.random.default_rng(0))


def descend(optimizer, epochs, scale=1.0):
    return [
        optimizer.tell(-scale * np.square(optimizer.ask(epoch / epochs)).sum(axis=1))
        for epoch in range(epochs)
    ]


def test_metropolis_probabilities_at_the_extremes():
    fitness = np.array([1e308, 0.0, -2.0, -1e308, -np.inf])
    assert acceptance(fitness, 0.0, 2.0) == pytest.approx([1, 1, 1 / math.e, 0, 0])
    assert acceptance(fitness, 0.0, 1e-320).tolist() == [1, 1, 0, 0, 0]
    assert acceptance(fitness, 0.0, 0.0).tolist() == [1, 1, 0, 0, 0]
    assert acceptance(fitness, -np.inf, 1.0).all()


def test_at_constant_temperature_it_samples_the_boltzmann_distribution():
    optimizer = annealer(1, moves="uniform", population=1, schedule=lambda k: 8.0)
    energies = [figures["energy"] for figures in descend(optimizer, 10_000)]
    assert np.mean(energies) == pytest.approx(-8 / 2, rel=0.1)  # equipartition


def test_a_lucky_incumbent_is_scored_again():
    optimizer = annealer(moves="uniform", t0=1)
    lucky = np.zeros(len(optimizer.ask(0)))
    lucky[0] = 1e9
    optimizer.tell(lucky)
    assert descend(optimizer, 1)[0]["energy"] < 0


def test_the_temperature_scales_itself_to_the_scores():
    small, large = annealer(), annealer()
    first = [descend(o, 30, scale)[0]["temperature"] for o, scale in ((small, 1), (large, 1024))]
    assert first[1] == pytest.approx(1024 * first[0])
    assert small.best == pytest.approx(large.best)


def test_the_schedule_decides_how_far_the_search_settles():
    hot, cold = annealer(schedule="boltzmann"), annealer(fall=1e8)
    assert descend(hot, 300)[-1]["energy"] < 1000 * descend(cold, 300)[-1]["energy"]


def test_given_parameters_count_epochs_and_not_the_budget():
    figures = descend(annealer(schedule="hyperbolic", t0=200, rate=0.5), 3)
    assert [entry["temperature"] for entry in figures] == pytest.approx([200, 400 / 3, 100])


def test_a_negative_temperature_is_refused():
    with pytest.raises(InputError, match="must be finite and not negative"):
        annealer(schedule=lambda k: -1).ask(0)
