"""Arenas whose episodes run in Python. They hold the GIL, so heavy batches go to processes."""

from abc import abstractmethod
from collections.abc import Mapping
from threading import RLock
from time import perf_counter

from evo.arena import Arena
from evo.arrays import Floats, Ints
from evo.policies.parts import Part
from evo.randomness import borrowed_globals
from evo.spreading import play_spread
from evo.task import Context, Scores
from evo.workers import Workers

WORTH_SPREADING = 0.05
"""Seconds of work in a batch. Below that, handing it out takes longer than doing it."""

# A Dask worker may have several threads, which would share the environments and global generators.
_ONE_AT_A_TIME = RLock()


class InterpretedArena(Arena):
    seconds_an_episode: float | None = None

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
        if workers.cluster or (workers.jobs > 1 and episodes > 1):
            if self.seconds_an_episode is None and not workers.cluster:
                self.prepare(parts, context)
                self.play(parts, candidates[:1], seeds[:1], context, workers)
            if workers.cluster or episodes * (self.seconds_an_episode or 0) > WORTH_SPREADING:
                scores, seconds = play_spread(self, parts, candidates, seeds, context, workers)
                self.seconds_an_episode = seconds / episodes
                return scores
        started = perf_counter()
        scores = self.play_here(parts, candidates, seeds, context, 1)
        self.seconds_an_episode = (perf_counter() - started) / episodes
        return scores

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


def note_seed(error: Exception, task: str, seed: int) -> None:
    error.add_note(f"Raised by the task {task} on seed {seed}.")
