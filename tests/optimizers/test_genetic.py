import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evo import optimizers
from evo.optimizers.genetic import Genetic, GeneticTuning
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
    ("space", "recorded"),
    [(Reals(12, lambda rng: rng.normal(size=12)), 65.58377291777552), (Discrete([5] * 8), 284)],
)
def test_runs_on_threads_give_the_recorded_result_and_leave_the_globals(threads, space, recorded):
    runs, twin = [threads.submit(sum_of_genes, space) for _ in range(2)], random.Random(1)
    with borrowed_globals():
        random.seed(1)
        while not all(run.done() for run in runs):
            assert random.random() == twin.random()
    assert [run.result() for run in runs] == pytest.approx([recorded] * 2, rel=1e-12)


def test_threads_take_turns_at_the_global_generators(threads):
    def draws(seed):
        with borrowed_globals():
            seed_globals(seed)
            return [random.random() for _ in range(50_000)]

    assert list(threads.map(draws, range(4))) == list(map(draws, range(4)))


def bred(space, parents, **tuning):
    """The next generation, where each parent is fitter than those after it."""
    tuning = GeneticTuning(population=len(parents), **{"elite": 0} | tuning)
    optimizer = Genetic(space, parents[0], tuning, np.random.default_rng(0))
    optimizer.population = parents.copy()
    optimizer.tell(-np.arange(len(parents), dtype=float))
    return optimizer.ask(0)


def reals(size):
    return Reals(size, lambda rng: np.zeros(size))


def test_the_elite_survives_and_each_other_parent_wins_a_tournament():
    ranks = np.arange(4001.0)[:, None]
    children = bred(reals(1), ranks, elite=0.1, tournament=4, crossover=0, step=1e-6)
    assert children.shape == ranks.shape
    assert np.array_equal(children[:401], ranks[:401])
    assert children[401:].mean() == pytest.approx(4001 / 5, rel=0.04)  # the least of four


def test_a_mutation_moves_a_tenth_of_the_genes_by_steps_over_three_decades():
    children = bred(reals(500), np.zeros((1000, 500)), crossover=0, mutation=0, step=1)
    assert set(np.count_nonzero(children, axis=1)) == {51}
    assert children.any(axis=0).all()
    decades = np.log10(np.sqrt(np.square(children).sum(axis=1) / 51))
    assert np.quantile(decades, [0, 0.5, 1]) == pytest.approx([-3, -0.75, 0], abs=0.2)


def test_the_settings_give_the_share_of_children_that_mutate():
    children = bred(reals(5), np.zeros((4000, 5)), crossover=0.8, mutation=0.25)
    assert children.any(axis=1).mean() == pytest.approx(0.2 + 0.8 * 0.25, abs=0.03)


ZEROS_AND_ONES = np.tile([[0.0], [1.0]], (500, 200))
ONLY_CROSSING = {"tournament": 1, "crossover": 1, "mutation": 0}


def test_a_blend_draws_each_gene_from_twice_the_span_of_its_parents():
    children = bred(reals(200), ZEROS_AND_ONES, **ONLY_CROSSING)
    mixed = children[children.std(axis=1) > 1e-9]
    assert len(mixed) == pytest.approx(500, rel=0.15)
    assert np.quantile(mixed, [0, 0.25, 1]) == pytest.approx([-0.5, 0, 1.5], abs=0.01)
    assert len(np.unique(mixed)) == mixed.size


def test_discrete_parents_deal_their_genes_to_two_children():
    children = bred(Discrete([2] * 200), ZEROS_AND_ONES, **ONLY_CROSSING)
    mixed = children[children.std(axis=1) > 0]
    assert len(mixed) == pytest.approx(500, rel=0.15)
    assert np.abs(mixed.mean(axis=1) - 0.5).max() < 0.15
    assert (mixed.mean(axis=0) == 0.5).all()
