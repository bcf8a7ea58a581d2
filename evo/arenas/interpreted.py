"""Arenas whose episodes run in Python. They hold the GIL, so heavy batches go to processes."""

import logging
import time
from abc import abstractmethod
from collections.abc import Mapping
from time import perf_counter
from typing import NamedTuple

import numpy as np

from evo.arenas.base import Arena, play_spread
from evo.arenas.scores import Context, Scores, joined
from evo.parallel.workers import Workers
from evo.policies.parts import Part
from evo.support.arrays import Floats, Ints
from evo.support.randomness import borrowed_globals

logger = logging.getLogger(__name__)

WORTH_STARTING, WORTH_SPREADING = 0.05, 0.005
"""Seconds of work in a batch from which on workers are started, and from which on they are used."""
SECONDS_TO_START = 4.0
"""Closer to a deadline, the wait for workers would cost more than they can give."""
MOST_TRIALS = 2
"""Episodes that an arena plays beside its batches, to see whether workers can be trusted."""


class _Batch(NamedTuple):
    parts: Mapping[str, Part]
    candidates: Floats
    seeds: Ints
    context: Context

    @property
    def episodes(self) -> int:
        return len(self.candidates) * len(self.seeds)

    def only(self, rows: slice = slice(None), columns: slice = slice(None)) -> _Batch:
        return self._replace(candidates=self.candidates[rows], seeds=self.seeds[columns])


class InterpretedArena(Arena):
    seconds_an_episode: float | None = None
    works_elsewhere: bool | None = None
    trials = 0
    """How many of the `MOST_TRIALS` are played."""
    _said: frozenset[str] = frozenset()

    @abstractmethod
    def run(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Scores:
        """Play in this thread, free to use the global random generators."""

    def play_on_cores(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        batch = _Batch(parts, candidates, seeds, context)
        if self.works_elsewhere is None and self._could_use(workers, batch):
            scores = self._play_with_trial(batch, workers)
        else:
            scores = self._play(batch, workers)
        for caveat in sorted(scores.caveats - self._said):
            logger.warning(caveat)
        self._said |= scores.caveats
        return scores

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        with borrowed_globals():
            return self.run(parts, candidates, seeds, context)

    def _play(self, batch: _Batch, workers: Workers) -> Scores:
        started = perf_counter()
        if workers.cluster or (self.works_elsewhere and self._could_use(workers, batch)):
            scores, seconds = play_spread(self, *batch, workers)
        else:
            scores = self.play_here(*batch, 1)
            seconds = perf_counter() - started
        self.seconds_an_episode = seconds / batch.episodes
        return scores

    def _could_use(self, workers: Workers, batch: _Batch) -> bool:
        if workers.cluster or workers.jobs == 1 or batch.episodes == 1:
            return False
        deadline = batch.context.deadline
        if not self.works_elsewhere and deadline and deadline < time.time() + SECONDS_TO_START:
            return False
        least = WORTH_SPREADING if self.works_elsewhere else WORTH_STARTING
        return self.seconds_an_episode is None or batch.episodes * self.seconds_an_episode > least

    def _play_with_trial(self, batch: _Batch, workers: Workers) -> Scores:
        """The batch's first piece is played here, and gives the pace and the score to expect."""
        self.prepare(batch.parts, batch.context)
        first, others, by_rows = slice(1), slice(1, None), len(batch.candidates) > 1
        head = self._play(batch.only(first) if by_rows else batch.only(columns=first), workers)
        started = perf_counter()
        if self._could_use(workers, batch):
            self.works_elsewhere = self._travels(batch.only(first, first), head, workers)
        start_up = perf_counter() - started
        rest = self._play(batch.only(others) if by_rows else batch.only(columns=others), workers)
        return joined([[head], [rest]] if by_rows else [[head, rest]])._replace(start_up=start_up)

    def _travels(self, episode: _Batch, here: Scores, workers: Workers) -> bool:
        """A worker imports modules afresh, and so misses what the caller has since set in them."""

        def agrees(scores: Scores) -> bool:
            return np.array_equal(scores.values, here.values[:1, :1], equal_nan=True)

        self.trials += 1
        try:
            if agrees(play_spread(self, *episode, workers)[0]):
                return True
        except Exception as error:
            logger.warning("The task stays on one core, since a worker fails: %r", error)
            return False
        again = self.play_here(*episode, 1)
        self.trials += bool(again.steps)
        if not agrees(again):  # It varies anywhere.
            return True
        logger.warning("The task stays on one core, since a worker scores it differently.")
        return False
