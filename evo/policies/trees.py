"""Decision trees as nested tests, their flat form, and their rules in words."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from evo.policies.parts import Tree
from evo.support.arrays import Floats


class Split(NamedTuple):
    observation: str
    threshold: float
    low: Node
    high: Node


type Leaf = str | tuple[float, ...]
"""The name of an action, or all the outputs."""
type Node = Split | Leaf


def depth_of(node: Node) -> int:
    return 1 + max(depth_of(node.low), depth_of(node.high)) if isinstance(node, Split) else 0


def tested(node: Node) -> set[str]:
    """The observations that it looks at."""
    return (
        {node.observation} | tested(node.low) | tested(node.high)
        if isinstance(node, Split)
        else set()
    )


def flatten(root: Node, tree: Tree) -> list[float]:
    """The parameters with which the complete `tree` acts as `root` does."""
    tests: list[float] = []
    level = [root]
    for _ in range(tree.depth):
        below: list[Node] = []
        for node in level:
            if isinstance(node, Split):
                tests += (tree.observations.index(node.observation), node.threshold)
                below += (node.low, node.high)
            else:
                tests += (0, 0)
                below += (node, node)
        level = below
    for leaf in level:
        assert not isinstance(leaf, Split)
        tests += (tree.actions.index(leaf),) if isinstance(leaf, str) else leaf
    return tests


def tree_from(
    root: Node, observations: tuple[str, ...], actions: tuple[str, ...]
) -> tuple[Tree, list[float]]:
    tree = Tree(observations=observations, depth=depth_of(root), actions=actions)
    return tree, flatten(root, tree)


def unflatten(tree: Tree, parameters: Floats) -> Node:
    tests, leaves = np.split(parameters, [2 * tree.tests])
    nodes: list[Node] = [
        tuple(leaf) if tree.output_leaves else tree.actions[int(leaf[0])]
        for leaf in leaves.reshape(tree.tests + 1, -1).tolist()
    ]
    nodes[:0] = [""] * tree.tests
    for index, (observation, threshold) in reversed(list(enumerate(tests.reshape(-1, 2).tolist()))):
        low, high = nodes[2 * index + 1 : 2 * index + 3]
        nodes[index] = Split(tree.observations[int(observation)], threshold, low, high)
    return simplified(nodes[0])


def simplified(node: Node, ranges: Mapping[str, tuple[float, float]] | None = None) -> Node:
    """Without the tests that earlier ones have answered, and those that change nothing."""
    if not isinstance(node, Split):
        return node
    name, threshold, ranges = node.observation, node.threshold, ranges or {}
    above, up_to = ranges.get(name, (-math.inf, math.inf))
    if not above < threshold < up_to:
        return simplified(node.high if threshold <= above else node.low, ranges)
    if node.low == node.high:
        return simplified(node.low, ranges)
    low = simplified(node.low, {**ranges, name: (above, threshold)})
    high = simplified(node.high, {**ranges, name: (threshold, up_to)})
    return low if low == high else Split(name, threshold, low, high)


def rules(node: Node, action: Callable[[Leaf], str]) -> Iterator[str]:
    """Indented lines of if and else."""
    if not isinstance(node, Split):
        yield action(node)
        return
    test = f"if {node.observation} <= {np.float32(node.threshold)!s}:"
    for head, branch in ((test, node.low), ("else:", node.high)):
        if isinstance(branch, Split):
            yield head
            yield from (f"    {line}" for line in rules(branch, action))
        else:
            yield f"{head} {action(branch)}"
