import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evo import optimizers
from evo.optimizers.spaces import Discrete, Reals
from evo.support.randomness import borrowed_globals, seed_globals


def sum_of_genes(space):
    rng = np.random.default_rng(0)
    optimizer = optimizers.create(
        optimizers.optimizer_type("genetic"), space, space.sample(rng), {"population": 15}, rng
    )
    for _ in range(60):
        optimizer.tell(np.sin(optimizer.ask(0) * np.arange(1, space.size + 1)).sum(axis=1))
    return optimizer.ask(0).sum()


@pytest.fixture
def threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(2) as pool:
        yield pool
    sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    ("space", "released"),
    [(Reals(12, lambda rng: rng.normal(size=12)), 74.89839596877239), (Discrete([5] * 8), 266)],
)
def test_runs_on_threads_give_the_released_result_and_leave_the_globals(threads, space, released):
    runs, twin = [threads.submit(sum_of_genes, space) for _ in range(2)], random.Random(1)
    with borrowed_globals():
        random.seed(1)
        while not all(run.done() for run in runs):
            assert random.random() == twin.random()
    assert [run.result() for run in runs] == pytest.approx([released] * 2, rel=1e-12)


def test_threads_take_turns_at_the_global_generators(threads):
    def draws(seed):
        with borrowed_globals():
            seed_globals(seed)
            return [random.random() for _ in range(50_000)]

    assert list(threads.map(draws, range(4))) == list(map(draws, range(4)))
