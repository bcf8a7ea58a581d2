import numba
import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from numpy import float32 as f32

from evo.arenas import kernel_choice
from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.compiling import simd
from evo.game import Game, Scale, compiled, uniform, write
from evo.parallel.workers import Workers
from evo.policies.compiled import forward as parts
from evo.policies.parts import Input, Network
from evo.policies.trees import Split, tree_from

NAMES, ACTIONS = ("a", "b", "c"), ("x", "y", "z")


@compiled
def reset(state, tables):
    state.a, state.b, state.c = uniform(state), uniform(state), uniform(state)


@compiled
def observe(state, tables, out):
    write(out, 0, (state.a, state.b, state.c))


@compiled
def step(state, tables, action):
    state.score = action
    return True


# One question, whose answer is the score and whose observations are the metrics.
QUIZ = CompiledArena(
    Game(
        name="quiz",
        fields={},
        metrics=NAMES,
        observations=dict.fromkeys(NAMES, Scale()),
        actions=ACTIONS,
        max_steps=1,
        reset=reset,
        observe=observe,
        step=step,
    )
)


def play(part, candidates, seeds=200, *, lanes=True, teams=False, jobs=1):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel_choice, "MOST_PARAMETERS_IN_LANES", 10**6 if lanes else 0)
        patch.setattr(kernel_choice, "FEWEST_PARAMETERS_IN_TEAMS", 0 if teams else 10**6)
        return QUIZ.play({"act": part}, candidates, np.arange(seeds), Context(), Workers(jobs))


@given(
    hidden=st.lists(st.sampled_from([1, 2, 5, 64, 70]), max_size=3),
    activation=st.sampled_from(list(reference.ACTIVATIONS)),
    bias=st.booleans(),
    threshold=st.sampled_from([None, 0.0, 0.3]),
)
def test_all_kernels_choose_what_numpy_does(hidden, activation, bias, threshold):
    network = Network(
        inputs=[Input(name="c", center=0.5, spread=0.2), Input(name="a", center=0.4, spread=0.3)],
        hidden=hidden,
        activation=activation,
        bias=bias,
        actions=("z", "x", "y") if threshold is None else ("z", "y"),
        threshold=threshold,
    )
    candidates = np.random.default_rng(0).normal(0, 0.5, (3, network.size))
    played = play(network, candidates)
    assert np.array_equal(played.values, play(network, candidates, lanes=False, jobs=2).values)
    in_teams = play(network, candidates, 199, teams=True, jobs=2)
    assert np.array_equal(played.values[:, :199], in_teams.values)
    seen = {name: values[0] for name, values in played.metrics.items()}
    for candidate, chosen in zip(candidates, played.values, strict=True):
        outputs = reference.outputs(network, candidate, seen)
        columns = [network.actions.index(ACTIONS[int(action)]) for action in chosen]
        assert outputs[np.arange(len(columns)), columns] == pytest.approx(outputs.max(1), abs=1e-4)


@pytest.mark.parametrize("lanes", [True, False])
def test_trees_follow_their_tests(lanes):
    root = Split("b", 0.3, "z", Split("c", 0.6, "x", "y"))
    tree, parameters = tree_from(root, ("c", "b"), ("y", "z", "x"))
    played = play(tree, np.array([parameters]), lanes=lanes)
    b, c = played.metrics["b"], played.metrics["c"]
    assert np.array_equal(played.values, np.where(b <= 0.3, 2, np.where(c <= 0.6, 0, 1)))


def test_tanh_is_within_a_millionth():
    @numba.njit
    def apply(values):
        for start in range(0, len(values), simd.LANES):
            simd.store(values, start, parts.tanh(simd.load(values, start)))

    x = np.append(np.linspace(-12, 12, 64 * 50_000 - 2), [-1e30, 1e30]).astype(f32)
    exact = np.tanh(x.astype(float))
    apply(x)
    assert np.abs(x - exact).max() < 1e-6


def test_random_numbers_are_uniform_and_independent():
    from scipy import stats

    network = reference.network("a", "xy")
    draws = np.vstack(list(play(network, np.zeros((1, 4)), 100_000).metrics.values()))
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.001
    neighbours = np.vstack([draws[:, 1:], draws[:, :-1]])
    assert np.abs(np.corrcoef(neighbours) - np.eye(6)).max() < 0.015


def test_a_shared_scorer_rates_each_row_in_a_game_that_fits_lanes():
    network = Network(inputs=[Input(name=name) for name in "abc"], actions=ACTIONS, shared=True)
    played = play(network, np.array([[1.0, 0.0]]))
    assert np.array_equal(played.values, np.argmax([played.metrics[n] for n in "abc"], axis=0))
