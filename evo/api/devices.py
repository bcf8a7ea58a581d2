"""Where a job is to run."""

from evo.card import driver
from evo.parallel.workers import Workers


def workers_for(jobs: int | None, cluster: str | None = None, device: str | None = None) -> Workers:
    workers = Workers.of(jobs, cluster, device)
    if workers.on_card:
        driver.open_card()  # so that a missing one fails before any work, and leaves no folder
    return workers
