import copy

import numpy as np
import pytest

from evo.optimizers.cma import Cma, CmaTuning
from evo.optimizers.spaces import Reals
from evo.training import checkpoint


def cma(size, seed=0, **tuning):
    space, rng = Reals(size, lambda rng: np.ones(size)), np.random.default_rng(seed)
    return Cma(space, np.ones(size), CmaTuning(population=32, **tuning), rng)


def cost(x):
    """A narrow valley that follows no axis."""
    return np.square(x).sum(axis=-1) + 1e3 * np.square(x.sum(axis=-1))


def descend(optimizer, epochs):
    for _ in range(epochs):
        optimizer.tell(-cost(optimizer.ask(0)))
    return optimizer.best


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("size", [6, 30])
def test_an_update_is_the_one_that_the_library_makes_unaided(size, diagonal):
    optimizer = cma(size, diagonal=diagonal)
    for _ in range(10):
        candidates = optimizer.ask(0)
        costs = np.log(cost(candidates)).round()  # with ties
        unaided = copy.deepcopy(optimizer.strategy)
        unaided.tell(list(zip(candidates, costs, strict=True)))
        optimizer.tell(-costs)
        for field in ("_mean", "_sigma", "_C", "_p_sigma", "_pc"):
            assert vars(optimizer.strategy)[field] == pytest.approx(vars(unaided)[field], rel=1e-9)


def test_axes_that_serve_for_several_epochs_still_find_a_narrow_valley(monkeypatch):
    monkeypatch.setattr("evo.optimizers.cma.FRESH_AXES_DIMENSIONS", 0)
    calls, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: calls.append(1) or eigh(matrix))
    assert cost(descend(cma(30), 700)) < 1e-6
    assert len(calls) < 700 / 3


def test_a_checkpoint_between_two_eigendecompositions_goes_on_alike(monkeypatch):
    monkeypatch.setattr("evo.optimizers.cma.FRESH_AXES_DIMENSIONS", 0)
    original, restored = cma(30), cma(30, seed=1)
    descend(original, 7)
    restored.restore(checkpoint.unpack(checkpoint.pack(original.state())))
    assert np.array_equal(descend(original, 20), descend(restored, 20))
