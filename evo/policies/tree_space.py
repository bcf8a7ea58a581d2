"""Decision trees of bounded depth as a search space."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from evo.game import Scale
from evo.optimizers.spaces import Discrete
from evo.policies.parts import Tree
from evo.policies.trees import Leaf, Node, Split, depth_of, flatten, simplified, unflatten
from evo.support.arrays import Floats
from evo.support.randomness import pick

T = TypeVar("T")
Path = tuple[int, ...]
"""From the root: 0 for the low branch and 1 for the high."""

DIGITS = 3  # of a threshold, so that the printed rules are exact


class TreeSpace(Discrete):
    """One tree for each decision. Moves act on the tests that matter, not on the padding."""

    def __init__(self, trees: Sequence[Tree], scales: Mapping[str, Scale]) -> None:
        self.trees, self.scales = trees, scales
        self.ends = list(accumulate((tree.size for tree in trees), initial=0))
        self.size = self.ends[-1]

    def sample(self, rng: np.random.Generator) -> Floats:
        growers = [_Grower(tree, self.scales, rng) for tree in self.trees]
        return np.concatenate([flatten(g.subtree(min(2, g.tree.depth)), g.tree) for g in growers])

    def neighbour(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        return self.neighbours(candidate, 1, rng).ravel()

    def neighbours(self, candidate: Floats, count: int, rng: np.random.Generator) -> Floats:
        """The smallest trees first, so that they win ties and needless tests die out."""
        spans = [slice(*ends) for ends in pairwise(self.ends)]
        roots = [
            unflatten(tree, candidate[span]) for tree, span in zip(self.trees, spans, strict=True)
        ]
        moved, growth = np.tile(candidate, (count, 1)), []
        for row in moved:
            index = int(rng.integers(len(roots)))
            root, grower = roots[index], _Grower(self.trees[index], self.scales, rng)
            for _ in range(rng.geometric(0.7)):
                root = simplified(grower.mutated(root))
            row[spans[index]] = flatten(root, grower.tree)
            growth.append(len(list(_nodes(root))) - len(list(_nodes(roots[index]))))
        return moved[np.argsort(growth, kind="stable")]


def _nodes(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    yield path, node
    if isinstance(node, Split):
        yield from _nodes(node.low, (*path, 0))
        yield from _nodes(node.high, (*path, 1))


def _grafted(root: Node, path: Path, graft: Node) -> Node:
    if not path:
        return graft
    assert isinstance(root, Split)
    if path[0]:
        return root._replace(high=_grafted(root.high, path[1:], graft))
    return root._replace(low=_grafted(root.low, path[1:], graft))


class _Grower:
    def __init__(self, tree: Tree, scales: Mapping[str, Scale], rng: np.random.Generator) -> None:
        self.tree, self.scales, self.rng = tree, scales, rng

    def pick(self, options: Sequence[T]) -> T:
        return pick(options, self.rng)

    def mutated(self, root: Node) -> Node:
        path, node = self.pick(list(_nodes(root)))
        room, roll = self.tree.depth - len(path) - depth_of(node), self.rng.random()
        if room and roll < (0.25 if isinstance(node, Split) else 0.8):
            # A new test sends some cases elsewhere, and the rest on as before.
            other = self.subtree(min(room - 1, int(self.rng.random() < 0.3)), unlike=node)
            graft: Node = self.test(*self.pick([(node, other), (other, node)]))
        elif not isinstance(node, Split):
            graft = self.leaf(unlike=node)
        elif roll < 0.75:
            graft = node._replace(threshold=self.near(node.threshold, node.observation, -1.5))
        elif roll < 0.9:
            graft = self.test(node.low, node.high)
        else:
            graft = self.pick([node.low, node.high])
        return _grafted(root, path, graft)

    def subtree(self, depth: int, unlike: Node = "") -> Node:
        if not depth:
            return self.leaf(unlike)
        low = self.subtree(depth - 1)
        return self.test(low, self.subtree(depth - 1, unlike=low))

    def test(self, low: Node, high: Node) -> Split:
        name = self.pick(self.tree.observations)
        return Split(name, self.near(self.scales[name].center, name, 0), low, high)

    def near(self, value: float, observation: str, least_decade: float) -> float:
        spread = self.scales[observation].spread
        moved = self.rng.normal(value, spread * 10 ** (least_decade * self.rng.random()))
        return round(moved, DIGITS - 1 - int(np.floor(np.log10(spread))))

    def leaf(self, unlike: Node) -> Leaf:
        actions = self.tree.actions
        if not self.tree.output_leaves:
            return self.pick([action for action in actions if action != unlike] or actions)
        center = np.zeros(len(actions)) if isinstance(unlike, Split | str) else np.array(unlike)
        return tuple(self.rng.normal(center, 10 ** -self.rng.random()).round(DIGITS).tolist())
