"""On the cliff walk of Sutton and Barto, whose optimal values follow from value iteration."""

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from evo.arenas.compiled import CompiledArena
from evo.game import Game, Scale, below, compiled
from evo.learners.online import learn_online
from evo.learners.settings import Learner
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.problems.learning import Layer, LearnerSpec
from evo.tasks.tanks import profiler

WIDTH, CELLS, GOAL, DISCOUNT = 4, 12, 3, 0.9
MOVES = ("up", "down", "left", "right")


@compiled
def moved(cell, action):
    row = min(max(cell // WIDTH + (action == 0) - (action == 1), 0), 2)
    cell = row * WIDTH + min(max(cell % WIDTH + (action == 3) - (action == 2), 0), WIDTH - 1)
    return (0, -10) if 0 < cell < GOAL else (cell, -1)


def reset(state, tables):
    state.cell = (WIDTH + below(state, CELLS - WIDTH + 1)) % CELLS


def observe(state, tables, out):
    out[0], out[1], out[2] = state.cell, 0.3, 0.7


def step(state, tables, action):
    state.cell, reward = moved(state.cell, action)
    state.score += reward
    return state.cell == GOAL


GAME = Game(
    name="cliff",
    fields={"cell": np.int32},
    observations=dict.fromkeys(("cell", "unlikely", "likely"), Scale()),
    actions=MOVES,
    max_steps=1000,
    reset=reset,
    observe=observe,
    step=step,
)
PROFILES = {"unlikely": {"score": 5}, "likely": {"score": 2}}
SPEC = LearnerSpec({"act": Layer({"cell": CELLS}, MOVES, {"score": 1})}, PROFILES)
DEFINITION = TaskDefinition(arena=CompiledArena(GAME), learner_specs={"multi": SPEC})
STANDING = [0, *range(WIDTH, CELLS)]


def optimal_values():
    after, rewards = np.array([[moved(c, a) for a in range(4)] for c in range(CELLS)]).T
    values = np.zeros((4, CELLS))
    for _ in range(200):
        values = rewards + DISCOUNT * values.max(0)[after] * (after != GOAL)
    return values.T[STANDING]


def learned(start=None, **settings):
    usual = {"games": 30_000, "discount": DISCOUNT, "exploration": 0.5, "profiler": False}
    policy, _ = learn_online(DEFINITION, Learner(**usual | settings), start)
    return policy, policy.vector.reshape(CELLS, 4)[STANDING]


@pytest.mark.parametrize("trace", [0, 0.7])
def test_q_learning_finds_every_optimal_value(trace):
    assert learned(method="q", trace=trace)[1] == pytest.approx(optimal_values(), abs=1e-3)


@pytest.mark.parametrize("trace", [0, 0.7])
def test_sarsa_finds_the_optimal_value_of_every_state_as_exploration_ends(trace):
    policy, values = learned(method="sarsa", trace=trace, games=200_000)
    assert values.max(1) == pytest.approx(optimal_values().max(1), abs=0.05)
    played = DEFINITION.arena.score(policy, np.arange(100), DEFINITION.context, Workers(1))
    assert played.values.min() == -5
    assert policy.act([0, 0, 0]) == MOVES.index("up")


def test_sarsa_counts_the_cost_of_exploring_and_q_learning_does_not():
    sarsa, q = (learned(method=method, exploration=1, rate=0.001)[1] for method in ("sarsa", "q"))
    assert sarsa[0].max() < q[0].max() - 1


def test_traces_speed_up_the_first_games():
    errors = [
        np.abs((learned(games=60, trace=trace)[1] - optimal_values()).max(1)).mean()
        for trace in (0, 0.9)
    ]
    assert errors[1] < errors[0]


def test_the_strongest_belief_picks_the_rewards():
    assert learned(profiler=True)[1] == pytest.approx(2 * optimal_values(), abs=1e-3)


def test_a_learner_goes_on_from_saved_tables():
    assert learned(learned()[0], games=1)[1] == pytest.approx(optimal_values(), abs=1e-3)


def test_the_profiler_agrees_with_scikit_learn():
    rng, counts = np.random.default_rng(0), [2, 3, 4]
    samples = [rng.binomial(np.subtract(counts, 1), p, (50, 3)) for p in (0.2, 0.5, 0.7)]
    model = CategoricalNB(min_categories=counts).fit(np.vstack(samples), np.repeat(range(3), 50))
    for row in samples[1]:
        profiler.believe(profiler.fit(samples, counts), row, beliefs := np.zeros(3))
        assert beliefs == pytest.approx(model.predict_proba([row])[0], rel=1e-5)
