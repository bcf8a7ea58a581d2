import numpy as np
import pytest

import evo

pytestmark = pytest.mark.usefixtures("no_charts")


class Centroid(evo.Optimizer):
    def ask(self, progress):
        shape = self.tuning.population, self.space.size
        self.asked = self.rng.normal(self.best, self.tuning.step * (1 - progress), shape)
        return self.asked

    def tell(self, fitness):
        self.best = self.asked[np.argsort(-fitness)[: len(fitness) // 4]].mean(axis=0)
        return {"energy": fitness.max()}


def test_it_minimizes_a_function():
    best = evo.minimize(lambda x: ((x - 2) ** 2).sum(), size=3, method=Centroid, steps=3000)
    assert best.x == pytest.approx([2, 2, 2], abs=0.05)


def test_its_run_resumes_once_the_class_is_given_again():
    run = evo.evolve("cartpole", Centroid, epochs=2, test_episodes=9)
    with pytest.raises(evo.InputError, match="pass method=Centroid again"):
        evo.resume(run.path, epochs=1)
    assert evo.resume(run.path, method=Centroid, epochs=1).result.epochs == 3


def test_a_search_varies_what_it_declares():
    found = evo.search("cartpole", Centroid, trials=2, epochs=1, test_episodes=9, jobs=1)
    assert found.best.keys() == {"hidden", "bias", "step", "population"}
