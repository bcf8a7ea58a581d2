"""Decision trees as nested tests, and their flat form."""

from typing import NamedTuple, TypeAlias

from evo.policies.parts import Tree


class Split(NamedTuple):
    observation: str
    threshold: float
    low: "Node"
    high: "Node"


Node: TypeAlias = Split | str
"""A test, or the name of an action."""


def depth_of(node: Node) -> int:
    return 0 if isinstance(node, str) else 1 + max(depth_of(node.low), depth_of(node.high))


def tree_from(
    root: Node, observations: tuple[str, ...], actions: tuple[str, ...]
) -> tuple[Tree, tuple[float, ...]]:
    """The complete tree that acts as `root` does, and its parameters."""
    depth = depth_of(root)
    parameters: list[float] = []
    level = [root]
    for _ in range(depth):
        splits = [n if isinstance(n, Split) else Split(observations[0], 0, n, n) for n in level]
        for split in splits:
            parameters += [observations.index(split.observation), split.threshold]
        level = [child for split in splits for child in (split.low, split.high)]
    parameters += [actions.index(str(leaf)) for leaf in level]
    return Tree(observations=observations, depth=depth, actions=actions), tuple(parameters)
