"""Where evaluations run: threads, processes or a Dask cluster. Results never depend on it."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import ThreadingBackend

from evo.errors import InputError, needing_extra

MAX_JOBS = 1024
RETRIES = 3

T = TypeVar("T")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workers:
    jobs: int
    cluster: str | None = None
    """The address of a Dask scheduler."""

    @classmethod
    def of(cls, jobs: int | None, cluster: str | None = None) -> Self:
        """All the cores that this process may use, unless `jobs` is given."""
        if cluster:
            _client(cluster)  # so that a wrong address fails before any work
        return cls(cpu_count() if jobs is None else jobs, cluster)

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"Invalid jobs: must be from 1 to {MAX_JOBS} (got {self.jobs}).")

    @property
    def width(self) -> int:
        """How many calls `map` makes at a time."""
        return sum(_client(self.cluster).nthreads().values()) or 1 if self.cluster else self.jobs

    def on_threads(self, work: Callable[[], None], most: int) -> None:
        """Call `work` on up to `most` threads. This one only waits, so Ctrl-C reaches it."""
        backend = _thread_backend(self.jobs, os.getpid())
        for pending in [backend.submit(work) for _ in range(min(self.jobs, most))]:
            backend.retrieve_result_callback(pending.get())

    def map(self, function: Callable[..., T], arguments: Sequence[tuple[Any, ...]]) -> list[T]:
        """Call `function` in other processes. A worker that dies costs time only."""
        calls = [delayed(function)(*row) for row in arguments]
        if self.cluster:  # Dask itself hands a lost worker's calls to the others.
            with parallel_config("dask", client=_client(self.cluster), pure=False):
                return list(Parallel(-1, batch_size=1, pre_dispatch="all")(calls))
        with parallel_config("loky", inner_max_num_threads=1):
            parallel = Parallel(self.jobs, batch_size=1, max_nbytes=None)
            for _ in range(RETRIES):
                try:
                    return list(parallel(calls))
                except BrokenExecutor:
                    logger.info("A worker died. Its batch is played again.")
            return list(parallel(calls))


@cache
def _thread_backend(jobs: int, process: int) -> Any:
    """`joblib.Parallel` polls every 10 ms, longer than many epochs take, so we use its backend.

    Threads do not survive a fork, hence one backend a process.
    """
    backend = ThreadingBackend()
    backend.configure(n_jobs=max(jobs, 2))  # It refuses to make a pool of one.
    return backend


@cache
def _client(address: str) -> Any:
    with needing_extra("dask"):
        from distributed import Client
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with: dask scheduler"
        ) from None
