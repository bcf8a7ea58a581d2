"""Where evaluations run. Results never depend on it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from joblib import cpu_count
from joblib.parallel import ThreadingBackend

from evo.errors import InputError

MAX_JOBS = 1024


@dataclass(frozen=True)
class Workers:
    jobs: int

    @classmethod
    def of(cls, jobs: int | None) -> Self:
        """All the cores that this process may use, unless `jobs` is given."""
        return cls(cpu_count() if jobs is None else jobs)

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"Invalid jobs: must be from 1 to {MAX_JOBS} (got {self.jobs}).")

    def on_threads(self, work: Callable[[], None], most: int) -> None:
        """Call `work` on up to `most` threads. This one only waits, so Ctrl-C reaches it."""
        backend = _thread_backend(self.jobs, os.getpid())
        for pending in [backend.submit(work) for _ in range(min(self.jobs, most))]:
            backend.retrieve_result_callback(pending.get())


@cache
def _thread_backend(jobs: int, process: int) -> Any:
    """`joblib.Parallel` polls every 10 ms, longer than many epochs take, so we use its backend.

    Threads do not survive a fork, hence one backend a process.
    """
    backend = ThreadingBackend()
    backend.configure(n_jobs=max(jobs, 2))  # It refuses to make a pool of one.
    return backend
