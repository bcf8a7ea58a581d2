"""Decision trees of bounded depth as a search space.

The moves are compiled, since in Python they take longer than the games that judge them. They act
on a tree's nodes as rows in prefix order, where a branch is a run of rows. A test is an observation
and a threshold; a leaf is `LEAF` and then an action, or all the outputs.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numba.np.random.random_methods import buffered_bounded_lemire_uint32
from numpy.random import Generator

from evo.compiling.cache import Kernel, compile_by, kernel
from evo.compiling.marks import compiled_apart
from evo.game import Scale
from evo.optimizers.spaces import Discrete
from evo.policies.parts import Tree
from evo.support.arrays import Floats, Ints

DIGITS = 3  # of a threshold, so that the printed rules are exact
LEAF = NO_NODE = -1
LARGEST_GRAFT = 3  # nodes


class TreeSpace(Discrete):
    """One tree for each decision. Moves act on the tests that matter, not on the padding."""

    def __init__(self, trees: Sequence[Tree], scales: Mapping[str, Scale]) -> None:
        *starts, self.size = accumulate((tree.size for tree in trees), initial=0)
        self._shapes = np.array(
            [
                (start, tree.depth, len(tree.observations), len(tree.actions), tree.output_leaves)
                for start, tree in zip(starts, trees, strict=True)
            ],
            np.int64,
        )
        self._scales = np.ones((len(trees), max(len(tree.observations) for tree in trees), 2))
        for rows, tree in zip(self._scales, trees, strict=True):
            rows[: len(tree.observations)] = [scales[name] for name in tree.observations]
        self._depth = max(tree.depth for tree in trees)
        self._columns = 1 + max(len(tree.actions) if tree.output_leaves else 1 for tree in trees)

    def sample(self, rng: Generator) -> Floats:
        return self.samples(1, rng).ravel()

    def samples(self, count: int, rng: Generator) -> Floats:
        drawn = np.empty((count, self.size))
        _run(_sample_rows, drawn, self._shapes, self._scales, self._blank_nodes(), rng)
        return drawn

    def neighbour(self, candidate: Floats, rng: Generator) -> Floats:
        return self.neighbours(candidate, 1, rng).ravel()

    def neighbours(self, candidate: Floats, count: int, rng: Generator) -> Floats:
        """The smallest trees first, so that they win ties and needless tests die out."""
        moved, growth = self._mutated(candidate[None].repeat(count, axis=0), rng)
        return moved[growth.argsort(kind="stable")]

    def neighbour_of_each(self, candidates: Floats, rng: Generator) -> Floats:
        return self._mutated(candidates, rng)[0]

    def _mutated(self, candidates: Floats, rng: Generator) -> tuple[Floats, Ints]:
        moved, growth = np.empty((len(candidates), self.size)), np.empty(len(candidates), np.int64)
        moved[:] = candidates
        scratch = self._blank_nodes(), self._blank_nodes(), np.empty((self._depth, 3), np.int64)
        _run(_mutate_rows, moved, growth, self._shapes, self._scales, *scratch, rng)
        return moved, growth

    def _blank_nodes(self) -> Floats:
        return np.empty(((2 << self._depth) + LARGEST_GRAFT, self._columns))


def _run(function: Callable[..., Any], *arguments: object) -> None:
    compiled = _kernel(function)
    if compiled.signatures:
        compiled(*arguments)
    else:
        compile_by(lambda: compiled(*arguments), "the search for trees")


@cache
def _kernel(function: Callable[..., Any]) -> Kernel:
    return kernel(function)


class _Shape(NamedTuple):
    """A `Tree` in numbers, and where its parameters start."""

    start: int
    depth: int
    observations: int
    actions: int
    output_leaves: int


@compiled_apart
def _shape(row: Ints) -> _Shape:
    return _Shape(row[0], row[1], row[2], row[3], row[4])


def _sample_rows(rows: Floats, shapes: Ints, scales: Floats, nodes: Floats, rng: Generator) -> None:
    """Complete trees of two levels, where there is room."""
    for row in rows:
        for index in range(len(shapes)):
            shape = _shape(shapes[index])
            if shape.depth < 2:
                _draw_branch(nodes, 0, shape.depth, NO_NODE, shape, scales[index], rng)
            else:
                for branch in (1, 4):
                    _draw_branch(nodes, branch, 1, NO_NODE, shape, scales[index], rng)
                _draw_test(nodes[0], shape, scales[index], rng)
            _write(nodes, row, shape)


def _mutate_rows(
    rows: Floats,
    growth: Ints,
    shapes: Ints,
    scales: Floats,
    nodes: Floats,
    draft: Floats,
    path: Ints,
    rng: Generator,
) -> None:
    """Change one tree in each row, once or a few times. `growth` gets the nodes that it gained."""
    for row in range(len(rows)):
        # The draw of `rng.integers`, which itself would allocate.
        last = len(shapes) - 1
        index = np.int64(buffered_bounded_lemire_uint32(rng.bit_generator, last) if last else 0)
        shape = _shape(shapes[index])
        _read(rows[row], draft, shape)
        count = before = _simplify(draft, nodes, path)
        for _ in range(rng.geometric(0.7)):
            _mutate(nodes, count, draft, shape, scales[index], rng)
            count = _simplify(draft, nodes, path)
        _write(nodes, rows[row], shape)
        growth[row] = count - before


@compiled_apart
def _mutate(
    nodes: Floats, count: int, draft: Floats, shape: _Shape, scales: Floats, rng: Generator
) -> None:
    """Put a changed tree into `draft`, at the expense of `nodes`."""
    at = int(rng.random() * count)
    node, end = nodes[at], _end(nodes, at)
    room, roll = shape.depth - _deepest_level(nodes, at, end), rng.random()
    kept, added = (at, end), (at, at)
    if room and roll < (0.8 if node[0] == LEAF else 0.25):
        # A new test sends some cases elsewhere, and the rest on as before.
        _draw_branch(nodes, count, min(room - 1, int(rng.random() < 0.3)), at, shape, scales, rng)
        added = count, _end(nodes, count)
        if rng.random() >= 0.5:
            kept, added = added, kept
        _draw_test(draft[at], shape, scales, rng)
    elif node[0] == LEAF:
        _draw_leaf(nodes, at, at, shape, rng)
    elif roll < 0.75:
        node[1] = _near(node[1], scales[int(node[0]), 1], -1.5, rng)
    elif roll < 0.9:
        _draw_test(node, shape, scales, rng)
    else:
        high = _end(nodes, at + 1)
        kept = (at + 1, high) if rng.random() < 0.5 else (high, end)
    has_new_test = added[1] > added[0]
    filled = _copy(nodes, (0, at), draft, 0) + has_new_test
    for run in (kept, added, (end, count)):
        filled = _copy(nodes, run, draft, filled)


@compiled_apart
def _draw_branch(
    nodes: Floats, at: int, depth: int, unlike: int, shape: _Shape, scales: Floats, rng: Generator
) -> None:
    """A leaf, or at a depth of 1 a test between two."""
    if depth:
        _draw_leaf(nodes, at + 1, NO_NODE, shape, rng)
        _draw_leaf(nodes, at + 2, at + 1, shape, rng)
        _draw_test(nodes[at], shape, scales, rng)
    else:
        _draw_leaf(nodes, at, unlike, shape, rng)


@compiled_apart
def _draw_test(node: Floats, shape: _Shape, scales: Floats, rng: Generator) -> None:
    observation = int(rng.random() * shape.observations)
    _clear(node, observation)
    node[1] = _near(scales[observation, 0], scales[observation, 1], 0.0, rng)


@compiled_apart
def _draw_leaf(nodes: Floats, at: int, unlike: int, shape: _Shape, rng: Generator) -> None:
    """Another action than that of the node `unlike`, or outputs near its own, if it is a leaf."""
    has_model = unlike != NO_NODE and nodes[unlike, 0] == LEAF
    if has_model:
        _copy(nodes, (unlike, unlike + 1), nodes, at)
    else:
        _clear(nodes[at], LEAF)
    if shape.output_leaves:
        step = 10.0 ** -rng.random()
        for column in range(1, 1 + shape.actions):
            nodes[at, column] = round(nodes[at, column] + step * rng.standard_normal(), DIGITS)
    else:
        skips_one = has_model and shape.actions > 1
        action = int(rng.random() * (shape.actions - skips_one))
        nodes[at, 1] = action + (skips_one and action >= nodes[at, 1])


@compiled_apart
def _near(value: float, spread: float, least_decade: float, rng: Generator) -> float:
    step: float = spread * 10.0 ** (least_decade * rng.random())
    return round(value + step * rng.standard_normal(), DIGITS - 1 - math.floor(math.log10(spread)))


@compiled_apart
def _simplify(draft: Floats, nodes: Floats, path: Ints) -> int:
    """Put into `nodes` what `trees.simplified` leaves of `draft`, and count them.

    For each test above the present node, `path` has its row in `nodes`, that of its high branch in
    `draft`, and that of its high branch in `nodes`, or 0 while the low one is unfinished.
    """
    at = count = level = 0
    while True:
        if draft[at, 0] != LEAF:
            above, up_to = _open_range(nodes, path[:level], draft[at, 0])
            low, high = at + 1, _end(draft, at + 1)
            if above < draft[at, 1] < up_to and not _are_alike(draft, low, high):
                path[level, 0], path[level, 1], path[level, 2] = count, high, 0
                count, level = _copy(draft, (at, low), nodes, count), level + 1
            at = high if draft[at, 1] <= above else low
            continue
        count = _copy(draft, (at, at + 1), nodes, count)
        while level and path[level - 1, 2]:
            level -= 1
            test, high = path[level, 0], path[level, 2]
            if _are_alike(nodes, test + 1, high):
                count = _copy(nodes, (test + 1, high), nodes, test)
        if not level:
            return count
        at, path[level - 1, 2] = path[level - 1, 1], count


@compiled_apart
def _open_range(nodes: Floats, path: Ints, observation: float) -> tuple[float, float]:
    above, up_to = -math.inf, math.inf
    for level in range(len(path)):
        test, went_high = path[level, 0], path[level, 2]
        if nodes[test, 0] == observation:
            above, up_to = (nodes[test, 1], up_to) if went_high else (above, nodes[test, 1])
    return above, up_to


@compiled_apart
def _read(parameters: Floats, nodes: Floats, shape: _Shape) -> None:
    """The complete tree, padding and all."""
    place = 1
    for at in range((2 << shape.depth) - 1):
        first, last = _span(place, shape)
        is_leaf = place >> shape.depth
        _clear(nodes[at], LEAF)
        for entry in range(last - first):
            nodes[at, is_leaf + entry] = parameters[first + entry]
        place = _following(place, is_leaf == 1)


@compiled_apart
def _write(nodes: Floats, parameters: Floats, shape: _Shape) -> None:
    """As `trees.flatten` does, it pads a leaf above the last level with blank tests."""
    place, at = 1, 0
    while place:
        is_leaf = nodes[at, 0] == LEAF
        leftmost, rightmost = place, place
        while is_leaf and not leftmost >> shape.depth:
            for entry in range(_span(leftmost, shape)[0], _span(rightmost, shape)[1]):
                parameters[entry] = 0
            leftmost, rightmost = 2 * leftmost, 2 * rightmost + 1
        for copy in range(leftmost, rightmost + 1):
            first, last = _span(copy, shape)
            for entry in range(last - first):
                parameters[first + entry] = nodes[at, is_leaf + entry]
        place, at = _following(place, is_leaf), at + 1


@compiled_apart
def _span(place: int, shape: _Shape) -> tuple[int, int]:
    """The parameters of a place in the complete tree: 1 is the root, and 2p and 2p + 1 below p."""
    tests = (1 << shape.depth) - 1
    if place <= tests:
        return shape.start + 2 * place - 2, shape.start + 2 * place
    width = shape.actions if shape.output_leaves else 1
    first = shape.start + 2 * tests + (place - tests - 1) * width
    return first, first + width


@compiled_apart
def _following(place: int, is_leaf: bool) -> int:
    """The next place in prefix order, or 0 after the last."""
    if not is_leaf:
        return 2 * place
    while place & 1:
        place >>= 1
    return place + 1 if place else 0


@compiled_apart
def _deepest_level(nodes: Floats, start: int, end: int) -> int:
    place = deepest = 1
    for at in range(end):
        if at >= start and place > deepest:
            deepest = place
        place = _following(place, nodes[at, 0] == LEAF)
    return int(math.log2(deepest))


@compiled_apart
def _end(nodes: Floats, at: int) -> int:
    """The row after the branch that starts `at` this one."""
    unfinished = 1
    while unfinished:
        unfinished += -1 if nodes[at, 0] == LEAF else 1
        at += 1
    return at


@compiled_apart
def _are_alike(nodes: Floats, low: int, high: int) -> bool:
    """Whether the branch from `low` to `high` equals the next."""
    for offset in range(high - low):
        for column in range(nodes.shape[1]):
            if nodes[low + offset, column] != nodes[high + offset, column]:
                return False
    return True


@compiled_apart
def _copy(source: Floats, run: tuple[int, int], target: Floats, at: int) -> int:
    """Returns the row after the copy."""
    for row in range(run[0], run[1]):
        for column in range(source.shape[1]):
            target[at, column] = source[row, column]
        at += 1
    return at


@compiled_apart
def _clear(node: Floats, kind: int) -> None:
    """Unused columns are zero, so that equal nodes are equal rows."""
    for column in range(len(node)):
        node[column] = 0 if column else kind
