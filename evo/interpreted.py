"""Arenas whose episodes run in Python. They hold the GIL, so heavy batches go to processes."""

import logging
from abc import abstractmethod
from collections.abc import Mapping
from threading import RLock
from time import perf_counter
from typing import TypeAlias

import numpy as np

from evo.arena import Arena
from evo.arrays import Floats, Ints
from evo.policies.parts import Part
from evo.randomness import borrowed_globals
from evo.spreading import play_spread
from evo.task import Context, Scores
from evo.workers import Workers

logger = logging.getLogger(__name__)

Batch: TypeAlias = tuple[Mapping[str, Part], Floats, Ints, Context]

WORTH_STARTING, WORTH_SPREADING = 0.05, 0.005
"""Seconds of work in a batch from which on workers are started, and from which on they are used."""

# A Dask worker may have several threads, which would share the environments and global generators.
_ONE_AT_A_TIME = RLock()


class InterpretedArena(Arena):
    seconds_an_episode: float | None = None
    works_elsewhere: bool | None = None

    @abstractmethod
    def run(self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints) -> Scores:
        """Play in this thread, free to use the global random generators."""

    def play(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        episodes = len(candidates) * len(seeds)
        probe = (parts, candidates[:1], seeds[:1], context)
        is_heavy = not workers.cluster and self._is_heavy(episodes, workers, probe)
        started = perf_counter()
        if workers.cluster or (is_heavy and self._travels(workers, probe)):
            start_up = perf_counter() - started
            scores, seconds = play_spread(self, parts, candidates, seeds, context, workers)
            scores = scores._replace(start_up=start_up)
        else:
            started = perf_counter()
            scores = self.play_here(parts, candidates, seeds, context, 1)
            seconds = perf_counter() - started
        self.seconds_an_episode = seconds / episodes
        return scores

    def _is_heavy(self, episodes: int, workers: Workers, probe: Batch) -> bool:
        if workers.jobs == 1 or episodes == 1:
            return False
        if self.seconds_an_episode is None:
            self.prepare(probe[0], probe[3])
            self.play(*probe, workers)
        least = WORTH_SPREADING if self.works_elsewhere else WORTH_STARTING
        return episodes * (self.seconds_an_episode or 0) > least

    def _travels(self, workers: Workers, probe: Batch) -> bool:
        """A worker imports modules afresh, and so misses what the caller has since set in them."""
        if self.works_elsewhere is None:
            here, again = (self.play_here(*probe, 1).values for _ in range(2))
            try:
                parts, candidate, seed, context = probe
                copies = candidate.repeat(workers.jobs, axis=0)  # so that every worker starts
                there = play_spread(self, parts, copies, seed, context, workers)[0].values[:1]
            except Exception as error:
                logger.warning("The task stays on one core, since a worker fails: %r", error)
                self.works_elsewhere = False
                return False
            self.works_elsewhere = _same(here, there) or not _same(here, again)
            if not self.works_elsewhere:
                logger.warning("The task stays on one core, since a worker scores it differently.")
        return self.works_elsewhere

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        with _ONE_AT_A_TIME, borrowed_globals():
            return self.run(parts, candidates, seeds)


def _same(first: Floats, second: Floats) -> bool:
    return np.array_equal(first, second, equal_nan=True)


def note_seed(error: Exception, task: str, seed: int) -> None:
    error.add_note(f"Raised by the task {task} on seed {seed}.")
