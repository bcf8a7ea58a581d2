"""Random legal lineups by the thousand."""

from collections import Counter

import numpy as np

from evo.support.arrays import Flags, Ints
from evo.tasks.battler.lineups.space import LineupSpace

MENDING_ROUNDS, FURTHER_MOVE = 80, 0.3
SPARED_SHARE = 0.03  # The last few would take most of the rounds.
RUNGS = 24
"""Units of all costs that stand in where a lineup is too dear."""


def are_legal(space: LineupSpace, lineups: Ints) -> Flags:
    ordered = np.sort(lineups, axis=1)
    legal: Flags = (ordered[:, space.copies :] != ordered[:, : -space.copies]).all(axis=1)
    if space.budget < np.inf:
        legal &= np.take(space.costs, lineups).sum(axis=1) <= space.budget
    for unit, count in Counter(space.required).items():
        legal &= (lineups == unit).sum(axis=1) >= count
    return legal


def draw(
    space: LineupSpace,
    window: Ints,
    count: int,
    rng: np.random.Generator,
    fixed: Ints | None = None,
) -> Ints:
    """Up to `count` lineups, of the `window`'s units as far as the limits allow, in random orders.

    A unit that the window lists twice comes twice as often. Each row has that row of `fixed`.
    """
    given = np.zeros((count, 0), np.int64) if fixed is None else fixed
    spare = Counter(space.required) - Counter(
        given[0].tolist() if (given == given[0]).all() else ()
    )
    given = np.hstack([given, np.tile(np.fromiter(spare.elements(), np.int64), (count, 1))])
    kept = given.shape[1]
    if kept > space.size:
        return np.zeros((0, space.size), np.int64)
    lineups = np.hstack(
        [given, picks(np.repeat(window, space.copies), count, space.size - kept, rng)]
    )
    faulty = np.flatnonzero(~are_legal(space, lineups))
    for _ in range(MENDING_ROUNDS * (kept < space.size)):
        if len(faulty) <= SPARED_SHARE * count:
            break
        lineups[faulty] = rows = _mended(space, lineups[faulty], kept, window, rng)
        faulty = faulty[~are_legal(space, rows)]
    return rng.permuted(np.delete(lineups, faulty, axis=0), axis=1)


def picks(items: Ints, count: int, size: int, rng: np.random.Generator) -> Ints:
    """`count` rows of `size` different entries, if there are that many; by Floyd's algorithm."""
    if len(items) < size:
        return rng.choice(items, (count, size))
    chosen = np.empty((size, count), np.int64)
    for place, last in enumerate(range(len(items) - size, len(items))):
        offer = rng.integers(last + 1, size=count)
        chosen[place] = np.where((chosen[:place] == offer).any(axis=0), last, offer)
    return np.asarray(items[chosen.T])


def _mended(
    space: LineupSpace, lineups: Ints, kept: int, window: Ints, rng: np.random.Generator
) -> Ints:
    """With one unit replaced: a copy too many, or else a dear one by a cheaper one."""
    costs, free, rows = np.array(space.costs), lineups[:, kept:], np.arange(len(lineups))
    is_surplus = (free[:, :, None] == lineups[:, None, :]).sum(axis=2) > space.copies
    is_dear = ~is_surplus.any(axis=1)
    places = (np.where(is_dear[:, None], costs[free], is_surplus) * rng.random(free.shape)).argmax(
        1
    )
    by_cost = np.array(space.pool)[np.argsort(costs[space.pool], kind="stable")]
    rungs = np.union1d(by_cost[: space.size], by_cost[:: -(-len(by_cost) // RUNGS)])
    rungs = rungs[np.argsort(costs[rungs], kind="stable")]
    cheaper = np.searchsorted(costs[rungs], costs[free[rows, places]])
    # Where the cheap units are used up, a copy too many needs the same way out.
    goes_down = is_dear | ((space.budget < np.inf) & (rng.random(len(rows)) < 0.5))
    lower = rungs[
        (rng.random(len(rows)) * np.maximum(cheaper, space.size).clip(max=len(rungs))).astype(int)
    ]
    free[rows, places] = np.where(goes_down, lower, rng.choice(window, len(rows)))
    return lineups


def varied(space: LineupSpace, parents: Ints, donors: Ints, rng: np.random.Generator) -> Ints:
    """The legal ones among lineups that each differ from a parent by a move or a few.

    A move takes in one of the `donors`, shifts a unit, does both, or swaps two.
    """
    lineups, rows = parents.copy(), np.arange(len(parents))
    while len(rows):
        (here, there), roll = rng.integers(space.size, size=(2, len(rows))), rng.random(len(rows))
        own, at = lineups[rows], np.arange(len(rows))
        own[at, here] = np.where(roll < 0.6, rng.choice(donors, len(rows)), own[at, here])
        places = np.tile(np.arange(space.size, dtype=float), (len(rows), 1))
        places[at, there] = np.where(roll > 0.85, here, there)
        places[at, here] = np.where(roll > 0.4, there + np.sign(there - here) / 2, here)
        lineups[rows] = np.take_along_axis(own, places.argsort(axis=1), axis=1)
        rows = rows[rng.random(len(rows)) < FURTHER_MOVE]
    return lineups[are_legal(space, lineups)]
