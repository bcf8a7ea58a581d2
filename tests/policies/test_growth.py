import numpy as np
import pytest
import recurrence
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from evo import tasks
from evo.errors import InputError
from evo.policies.growth import grow, random_parameters
from evo.policies.parts import Input, Network
from evo.problems.families import Architecture

RNG = np.random.default_rng(0)
SEEN = {name: RNG.normal(size=300) for name in "abcd"}


def assert_same_function(small, large):
    rng = np.random.default_rng(1)
    parameters = random_parameters(small, rng)
    before = reference.outputs(small, parameters, SEEN)
    after = reference.outputs(large, grow(small, parameters, large, rng), SEEN)
    kept = after[:, [large.actions.index(action) for action in small.actions]]
    before, kept = (values - values[:, :1] for values in (before, kept))
    factor = np.abs(kept).sum() / (np.abs(before).sum() or 1)
    assert kept == pytest.approx(before * factor, abs=1e-3 * np.abs(kept).max() + 1e-12)
    assert {large.actions[index] for index in after.argmax(1)} <= set(small.actions)


@given(
    hidden=st.lists(st.integers(1, 4), max_size=2),
    new_layers=st.integers(0, 2),
    activation=st.sampled_from(list(reference.ACTIVATIONS)),
    bias=st.booleans(),
    thresholds=st.sampled_from([(None, None), (0.2, None), (0.2, 0.0), (None, 0.5), (0.2, 0.2)]),
)
def test_wider_deeper_and_more_inputs(hidden, new_layers, activation, bias, thresholds):
    small = reference.network(
        "cb", "xy", hidden=hidden, activation=activation, bias=bias, threshold=thresholds[0]
    )
    large = Network(
        inputs=[Input(name=name, center=0.3, spread=2) for name in "abcd"],
        hidden=[width + 2 for width in hidden] + [6] * new_layers,
        activation=activation,
        actions=("x", "y") if thresholds[1] is not None else ("x", "y", "z"),
        threshold=thresholds[1],
    )
    assert_same_function(small, large)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_bias_free_networks_stay_bias_free(activation):
    shape = {"activation": activation, "bias": False}
    small = reference.network("ab", "xy", hidden=(2,), **shape)
    assert_same_function(small, reference.network("abc", "xy", hidden=(3, 4), **shape))


def episode(network, parameters):
    """The ratings and the memory at each step."""
    memory, steps = np.zeros(network.memory), []
    legal = np.ones(len(network.actions), bool)
    for step in range(60):
        seen = {name: values[step] for name, values in SEEN.items()}
        ratings, memory = recurrence.step(network, parameters, seen, memory, legal)
        steps.append((ratings - ratings[0], memory))
    return map(np.array, zip(*steps, strict=True))


@given(
    hidden=st.lists(st.integers(1, 4), max_size=2),
    new_layers=st.integers(0, 2),
    activation=st.sampled_from(list(reference.ACTIVATIONS)),
    memories=st.sampled_from([(0, 2), (2, 2), (2, 3)]),
    kind=st.sampled_from(["plain", "shared", "threshold", "from threshold", "controls"]),
)
@settings(max_examples=100)
def test_memory_grows_and_whole_episodes_stay_the_same(
    hidden, new_layers, activation, memories, kind
):
    rng, (kept, memory) = np.random.default_rng(1), memories
    small = reference.network(
        "abcd" if kind == "shared" else "cb",
        "xy",
        hidden=hidden,
        activation=activation,
        shared=kind == "shared",
        threshold=0.2 if "threshold" in kind else None,
        memory=kept,
    )
    large = small.replace(hidden=[width + 2 for width in hidden] + [9] * new_layers, memory=memory)
    if kind != "shared":
        large = large.replace(inputs=[Input(name=name, center=0.3, spread=2) for name in "abcd"])
    if kind == "from threshold":
        large = large.replace(threshold=None)
    parameters = random_parameters(small, rng)
    grown = grow(small, parameters, large, rng, keep_scale=kind == "controls")
    (before, old), (after, new) = episode(small, parameters), episode(large, grown)
    factor = 1 if kind == "controls" else np.abs(after).sum() / (np.abs(before).sum() or 1)
    assert after == pytest.approx(before * factor, abs=1e-3 * np.abs(after).max() + 1e-12)
    assert new[:, :kept] == pytest.approx(old, abs=1e-3)
    assert new[:, kept:].all()


@pytest.mark.parametrize("kept", [0, 2])
def test_a_policy_adopted_with_more_memory_plays_the_same_episodes(kept):
    definition, rng = tasks.load("cartpole"), np.random.default_rng(0)
    small = definition.task(Architecture(hidden=(4,), memory=kept, bias=False))
    large = definition.task(Architecture(hidden=(6, 8), memory=5))
    policy = small.policy(small.space.sample(rng))
    before, after = (
        definition.arena.record(own, np.arange(20), definition.context).actions.tolist()
        for own in (policy, large.policy(large.adopt(policy, rng)))
    )
    assert before == after
    assert set(before) == {0, 1}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hidden": (2,)}, "needs at least 3"),
        ({"hidden": ()}, "lose a layer"),
        ({"activation": "relu"}, "activation differs"),
        ({"bias": False}, "needs biases"),
        ({"inputs": [Input(name="a")]}, "lose b"),
        ({"memory": 1}, "lose memory. Give --memory 2 or more"),
    ],
)
def test_what_cannot_keep_its_function_is_refused(change, cause):
    small = reference.network("ab", "xy", hidden=(3,), memory=2)
    with pytest.raises(InputError, match=cause):
        grow(small, random_parameters(small, RNG), small.replace(**change), RNG)
