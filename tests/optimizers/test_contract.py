"""What every optimizer promises."""

import random

import numpy as np
import pytest

import evo
from evo import optimizers
from evo.optimizers.spaces import Discrete, Reals
from evo.training import checkpoint

METHODS = list(optimizers.METHODS)
DISCRETE = ["anneal", "climb", "genetic", "random"]
SPACES = {
    "small": Reals(4, lambda rng: rng.normal(size=4)),
    "single": Reals(1, lambda rng: rng.normal(size=1)),
    "large": Reals(500, lambda rng: rng.normal(size=500)),
    "discrete": Discrete([5] * 8),
}
CASES = [(m, s) for m in METHODS for s in SPACES if s != "discrete" or m in DISCRETE]
every_case = pytest.mark.parametrize(("method", "space"), CASES)
every_method = pytest.mark.parametrize("method", METHODS)


def create(method, space, seed=0):
    rng = np.random.default_rng(seed)
    return optimizers.create(
        optimizers.optimizer_type(method),
        SPACES[space],
        SPACES[space].sample(rng),
        {"population": 16},
        rng,
    )


def height(x):
    return -np.square(x - 1).sum(axis=-1)


def climb(optimizer, epochs, fitness=height):
    for epoch in epochs:
        optimizer.tell(fitness(optimizer.ask(epoch / 60)))
    return optimizer.best


@every_case
def test_it_improves(method, space):
    optimizer = create(method, space, seed=3)
    start = optimizer.best.copy()
    assert height(climb(optimizer, range(60))) > height(start)


@every_case
def test_a_restored_checkpoint_goes_on_alike(method, space):
    original, restored = create(method, space), create(method, space, seed=1)
    climb(original, range(7))
    restored.restore(checkpoint.unpack(checkpoint.pack(original.state())))
    assert np.array_equal(climb(original, range(7, 20)), climb(restored, range(7, 20)))


@every_case
@pytest.mark.parametrize("level", [0.0, -np.inf])
def test_flat_and_failed_fitness_do_no_harm(method, space, level):
    best = climb(create(method, space), range(60), lambda x: np.full(len(x), level))
    assert np.isfinite(best).all()


@every_case
def test_global_random_state_neither_matters_nor_changes(method, space):
    results = []
    for seed in (1, 2):
        evo.support.randomness.seed_globals(seed)
        results.append(climb(create(method, space), range(5)))
        draws = random.random(), np.random.random()  # noqa: NPY002
        assert draws[0] == random.Random(seed).random()
        assert draws[1] == np.random.RandomState(seed).random()
    assert np.array_equal(*results)


@pytest.mark.parametrize("method", DISCRETE)
def test_discrete_candidates_stay_in_their_space(method):
    def checked(x):
        assert np.isin(x, range(5)).all()
        return height(x)

    best = climb(create(method, "discrete"), range(60), checked)
    assert method == "random" or height(best) >= -1


@pytest.mark.parametrize("method", ["cmaes", "es"])
def test_real_methods_refuse_discrete_spaces(method):
    with pytest.raises(evo.InputError, match="needs real numbers"):
        create(method, "discrete")


@every_method
def test_nan_and_infinity_rank_last_and_are_counted(method):
    def fitness(x):
        return np.nan if x[0] > 0.8 else -np.inf if x[1] > 0.8 else height(x)

    found = evo.maximize(fitness, method=method, bounds=(-1, 1), size=2, steps=2000)
    assert found.failed > 0
    assert found.x.max() <= 0.8
    assert found.value == height(found.x) > -0.3


@every_method
def test_jobs_and_resuming_leave_the_policy_alone(method, no_charts, monkeypatch):
    def stop(epoch):
        if epoch.epoch == 4:
            raise KeyboardInterrupt

    settings = {"epochs": 8, "target": 501, "chains": 2, "hidden": (3,), "test_episodes": 5}
    whole = evo.evolve("cartpole", method, jobs=2, **settings)
    monkeypatch.setattr("evo.training.runner.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        evo.evolve("cartpole", method, jobs=1, out="stopped", callbacks=[stop], **settings)
    assert evo.resume("stopped").folder.policy.read_bytes() == whole.folder.policy.read_bytes()


@every_method
def test_it_solves_cartpole_and_hands_on_to_a_larger_network(method, no_charts):
    run = evo.evolve("cartpole", method)
    assert run.test.mean >= 475
    following = METHODS[METHODS.index(method) - 1]
    grown = evo.evolve("cartpole", following, init=run.path, hidden=(20, 12), epochs=1)
    assert grown.test.mean >= 475


def test_diagonal_cma_holds_with_a_population_for_a_card():
    def sphere(x):
        return -(x**2).sum(axis=1)

    search = evo.AskTell("cmaes", size=114, start=[1.0] * 114, population=4096, epochs=40)
    for _ in range(40):
        search.tell(sphere(np.array(search.ask())))
    assert sphere(np.array([search.best])) > -1
