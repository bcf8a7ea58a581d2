"""Against a real scheduler and two workers on loopback."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

import evo
from evo.parallel import workers

pytestmark = pytest.mark.usefixtures("no_charts")

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    contact = folder / "scheduler.json"
    shared = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    shared += f" --scheduler-file {contact}"
    lines = [f"scheduler --port 0 {shared}", *[f"worker --nthreads 1 --no-nanny {shared}"] * 2]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *line.split()], cwd=folder, stderr=subprocess.DEVNULL
        )
        for line in lines
    ]
    try:
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline, "The scheduler did not start."
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[-1]
        workers._client(address).close()
    finally:
        for process in processes:
            process.kill()
            process.wait()


SMALL = {"epochs": 3, "population": 8, "test_episodes": 9, "validation_episodes": 9}


@pytest.mark.parametrize("method", evo.optimizers.METHODS)
def test_every_method_gives_the_local_result(cluster, method):
    here, there = (evo.evolve("cartpole", method, cluster=at, **SMALL) for at in (None, cluster[0]))
    assert (here.policy, here.result.scores) == (there.policy, there.result.scores)


@pytest.mark.parametrize("task", ["plain_game.py:Catch", "compiled_game.py:flappy"])
def test_own_tasks_travel_to_the_workers(cluster, task):
    here, there = (
        evo.evolve(f"{EXAMPLES}/{task}", cluster=at, **SMALL) for at in (None, cluster[0])
    )
    assert here.policy == there.policy


def test_search_gives_the_local_result(cluster):
    here, there = (
        evo.search("cartpole", trials=4, cluster=at, jobs=1, **SMALL) for at in (None, cluster[0])
    )
    assert here.trials == there.trials


def test_a_killed_worker_costs_time_only(cluster):
    address, worker = cluster
    pid = worker.pid

    def fitness(x):
        import os

        if os.getpid() == pid:
            os.kill(pid, 9)
        return -(x[0] ** 2)

    there = evo.maximize(fitness, size=1, epochs=5, cluster=address)
    assert worker.wait(5) == -9
    assert there.x == evo.maximize(fitness, size=1, epochs=5).x
