"""Cut a batch of episodes into shares for processes or a cluster."""

import numpy as np

from evo.support.arrays import Floats, Ints

SHARES_A_WORKER = 2  # Episodes differ in length, so equal shares do not end together.


def shares_of(candidates: Floats, seeds: Ints, workers: int) -> tuple[list[Floats], list[Ints]]:
    """Each group of candidates is to play each group of seeds."""
    rows = np.split(candidates, _dwindling(len(candidates), workers))
    columns = min(max(SHARES_A_WORKER * workers // len(rows), 1), len(seeds))
    return rows, np.array_split(seeds, columns)


def _dwindling(count: int, workers: int) -> list[int]:
    """Where to cut for ever smaller shares, so that the last ones fill the gaps."""
    cuts, smallest = [0], -(-count // (8 * workers))
    while cuts[-1] < count:
        size = max((count - cuts[-1]) * 2 // (3 * workers), smallest)
        cuts += [cuts[-1] + size * (1 + worker) for worker in range(workers)]
    return [cut for cut in cuts[1:] if cut < count]
