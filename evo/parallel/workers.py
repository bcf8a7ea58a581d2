"""Where evaluations run: threads, processes, a Dask cluster or a graphics card."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from itertools import starmap
from multiprocessing import Pipe
from threading import current_thread, main_thread
from typing import Any, Self

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import ThreadingBackend
from threadpoolctl import threadpool_limits

from evo.errors import InputError, look_up
from evo.support.extras import needing_extra
from evo.support.process import set_up_worker
from evo.support.shell import python_command

MAX_JOBS = 1024
CALLS_ON_A_CARD = 32
RETRIES = 3
IDLE_SECONDS = 300

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workers:
    jobs: int
    cluster: str | None = None
    """The address of a Dask scheduler."""
    on_card: bool = False

    @classmethod
    def of(cls, jobs: int | None, cluster: str | None = None, device: str | None = None) -> Self:
        """All the cores that this process may use, unless `jobs` is given."""
        on_card = look_up("device", (device or "cpu").lower(), {"cpu": False, "cuda": True})
        if cluster and on_card:
            raise InputError("Give --cluster or --device cuda, not both.")
        if cluster:
            _client(cluster)  # so that a wrong address fails before any work
        return cls(cpu_count() if jobs is None else jobs, cluster, on_card)

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"Invalid jobs: must be from 1 to {MAX_JOBS} (got {self.jobs}).")

    @property
    def width(self) -> int:
        """How many calls `map` makes at a time."""
        if self.on_card:
            return CALLS_ON_A_CARD
        return sum(_client(self.cluster).nthreads().values()) or 1 if self.cluster else self.jobs

    @property
    def single(self) -> Workers:
        """What one call of `map` has to itself."""
        return Workers(1, on_card=self.on_card)

    def on_threads(self, work: Callable[[], object], most: int) -> None:
        """Call `work` on up to `most` threads. This one only waits, so Ctrl-C reaches it."""
        if self.jobs == 1 and current_thread() is not main_thread():
            work()
            return
        backend = _thread_backend(self.jobs, os.getpid())
        for pending in [backend.submit(work) for _ in range(min(self.jobs, most))]:
            backend.retrieve_result_callback(pending.get())

    def side_by_side[T](self, function: Callable[[Any], T], values: Sequence[Any]) -> list[T]:
        """On this process's threads, for calls that mostly wait for a kernel."""
        return list(_callers(self.width, os.getpid()).map(function, values))

    def map[T](self, function: Callable[..., T], arguments: Sequence[tuple[Any, ...]]) -> list[T]:
        results = dict(self.as_completed(function, arguments))
        return [results[index] for index in range(len(arguments))]

    def as_completed[T](
        self, function: Callable[..., T], arguments: Sequence[tuple[Any, ...]]
    ) -> Iterator[tuple[int, T]]:
        """Call `function` in other processes, and yield each call's index and result.

        A worker that dies costs time only. Dask sees to that by itself.
        """
        waiting = dict(enumerate(arguments))
        for attempt in range(RETRIES + 1):
            calls = [(index, function, row) for index, row in waiting.items()]
            try:
                for index, result in self._results(calls):
                    del waiting[index]
                    yield index, result
                return
            except BrokenExecutor:
                if attempt == RETRIES:
                    raise
                logger.info("A worker died. Its work is done again.")

    def _results(self, calls: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, Any]]:
        if self.cluster:
            with parallel_config(backend="dask", client=_client(self.cluster), pure=False):
                pool = Parallel(-1, batch_size=1, return_as="generator_unordered")
            yield from pool(delayed(_numbered)(*call) for call in calls)
        elif self.on_card:  # Processes would take turns at it.
            threads = ThreadPoolExecutor(self.width)
            try:
                with threadpool_limits(1):  # else the first call to end would lift its own limit
                    for done in as_completed([threads.submit(_numbered, *call) for call in calls]):
                        yield done.result()
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
        elif self.jobs == 1:
            yield from starmap(_numbered, calls)
        else:
            processes = _process_pool(self.jobs, os.getpid())
            try:
                for done in as_completed([processes.submit(_numbered, *call) for call in calls]):
                    yield done.result()
            except BaseException:  # Nobody waits for the rest, which may take long.
                _process_pool.cache_clear()
                processes.shutdown(kill_workers=True)
                raise


def _numbered[T](
    index: int, function: Callable[..., T], arguments: tuple[Any, ...]
) -> tuple[int, T]:
    return index, function(*arguments)


@cache
def _thread_backend(jobs: int, process: int) -> Any:
    """`joblib.Parallel` polls every 10 ms, longer than many epochs take, so we use its backend.

    Threads do not survive a fork, hence one backend a process.
    """
    backend = ThreadingBackend()
    backend.configure(n_jobs=max(jobs, 2))  # It refuses to make a pool of one.
    return backend


@cache
def _callers(count: int, process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


@cache
def _process_pool(jobs: int, process: int) -> Any:
    """joblib's own, for the same reason without `Parallel`."""
    threads = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
    limits = {f"{library}_NUM_THREADS": "1" for library in threads}
    reader, _ = _pipe_to_workers(process)
    return ProcessPoolExecutor(
        jobs, timeout=IDLE_SECONDS, env=limits, initializer=set_up_worker, initargs=(reader,)
    )


@cache
def _pipe_to_workers(process: int) -> tuple[Any, Any]:
    """The cache keeps the writing end open for as long as this process lives."""
    return Pipe(duplex=False)


@cache
def _client(address: str) -> Any:
    with needing_extra("dask"):
        from distributed import Client
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError, ValueError:
        start = python_command("dask", "scheduler")
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with: {start}"
        ) from None
