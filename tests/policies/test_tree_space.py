import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.game import Scale
from evo.policies.parts import Tree
from evo.policies.tree_space import TreeSpace
from evo.policies.trees import Split, flatten, unflatten

SCALES = {"a": Scale(), "b": Scale(300, 1000), "c": Scale(-1, 0.02)}
TREES = st.builds(
    Tree,
    observations=st.sampled_from([("a",), ("c", "a", "b")]),
    depth=st.integers(0, 6),
    actions=st.sampled_from([("x",), ("x", "y", "z")]),
    output_leaves=st.booleans(),
)


def count_of(node):
    return 1 + count_of(node.low) + count_of(node.high) if isinstance(node, Split) else 1


def walked(space, rng, steps=20):
    candidate = space.sample(rng)
    for _ in range(steps):
        candidate = space.neighbours(candidate, 4, rng)[-1]
    return candidate


@given(tree=TREES, seed=st.integers(0, 1000))
def test_neighbours_are_simplified_trees_and_the_smallest_come_first(tree, seed):
    space, rng = TreeSpace([tree], SCALES), np.random.default_rng(seed)
    crossed = np.where(rng.random(space.size) < 0.5, walked(space, rng), walked(space, rng))
    neighbours = space.neighbours(crossed, 10, rng)
    assert all(map(tree.can_follow, neighbours))
    roots = [unflatten(tree, row) for row in neighbours]
    assert [count_of(root) for root in roots] == sorted(map(count_of, roots))
    for root, row in zip(roots, neighbours, strict=True):
        assert flatten(root, tree) == row.tolist()


def test_each_row_has_one_of_its_trees_changed():
    trees = [
        Tree(observations=("a", "b"), depth=3, actions=("x", "y")),
        Tree(observations=("c",), depth=1, actions=("x", "y", "z"), output_leaves=True),
    ]
    space, rng = TreeSpace(trees, SCALES), np.random.default_rng(0)
    parents = np.array([walked(space, rng) for _ in range(200)])
    changed = space.neighbour_of_each(parents, rng) != parents
    first, second = (part.any(axis=1) for part in np.split(changed, [trees[0].size], axis=1))
    assert not (first & second).any()
    assert (first.mean(), second.mean()) == pytest.approx((0.45, 0.5), abs=0.12)


def test_a_batch_of_samples_equals_single_ones():
    space = TreeSpace([Tree(observations=("a", "b"), depth=4, actions=("x", "y"))], SCALES)
    rng = np.random.default_rng(0)
    single = [space.sample(rng) for _ in range(5)]
    assert np.array_equal(space.samples(5, np.random.default_rng(0)), single)
    assert len(np.unique(single, axis=0)) == 5
