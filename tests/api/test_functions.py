import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import rosen

import evo


def test_a_function_in_three_lines():
    found = evo.minimize(rosen, bounds=(-2, 2), size=4)
    assert found.x == pytest.approx(1, abs=1e-4)
    assert found.value == rosen(found.x)
    assert not list(Path().iterdir())


def test_bounds_hold_even_with_the_optimum_outside():
    def fitness(x):
        assert 0 <= x[0] <= 1
        assert -30 <= x[1] <= -10
        return x.sum()

    assert evo.maximize(fitness, bounds=[(0, 1), (-30, -10)], steps=2000).x == pytest.approx(
        [1, -10]
    )


def test_start_target_and_callbacks():
    epochs = []
    found = evo.minimize(
        lambda x: abs(x[0] - 1000), start=[999], target=0.01, callbacks=[epochs.append]
    )
    assert found.value <= 0.01
    assert [epoch.epoch for epoch in epochs] == list(range(1, len(epochs) + 1))
    assert epochs[-1].steps == found.evaluations < 500


def test_choices_arrive_as_whole_numbers():
    table = np.random.default_rng(0).random((6, 4))
    found = evo.maximize(lambda x: table[range(6), x].sum(), choices=[4] * 6, steps=2000)
    assert found.x.tolist() == table.argmax(axis=1).tolist()


@pytest.mark.parametrize(
    "noisy",
    [
        lambda x, seed: np.random.default_rng(seed).normal() - x[0] ** 2,
        lambda x: random.gauss(0, 1) - x[0] ** 2,
    ],
)
def test_a_noisy_function_is_repeatable_and_reports_no_lucky_value(noisy):
    first, second = (evo.maximize(noisy, size=1, steps=1000) for _ in range(2))
    assert first.value == second.value == pytest.approx(0, abs=0.4)


def test_ask_and_tell():
    search = evo.AskTell("cmaes", bounds=(-5, 5), size=3)
    with pytest.raises(evo.InputError, match="Call ask first"):
        search.tell([1])
    for _ in range(100):
        search.tell([-np.square(x - 2).sum() for x in search.ask()])
    assert search.best == pytest.approx(2, abs=0.01)
    search.ask()
    with pytest.raises(evo.InputError, match="called twice"):
        search.ask()
    with pytest.raises(evo.InputError, match="needs 7 scores"):
        search.tell([1, 2])


@pytest.mark.parametrize(
    "domain", [{}, {"size": 0}, {"size": 2, "start": [1]}, {"size": 1, "bounds": (2, 1)}]
)
def test_a_bad_domain_is_refused(domain):
    with pytest.raises(evo.InputError):
        evo.minimize(rosen, **domain)


def test_a_worker_that_dies_costs_time_only(tmp_path, caplog):
    import os

    parent, marker = os.getpid(), tmp_path / "died"

    def slow(x):
        time.sleep(0.02)
        if os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), 9)
        return -(x[0] ** 2)

    spread, alone = (evo.maximize(slow, size=1, epochs=3, jobs=jobs) for jobs in (2, 1))
    assert marker.exists()
    assert spread.x == alone.x


def test_lambdas_reach_workers_from_a_script_under_spawn():
    Path("script.py").write_text(
        "import multiprocessing, os, time, evo\n"
        "multiprocessing.set_start_method('spawn')\n"
        "import pathlib\n"
        "note = lambda: pathlib.Path(f'{os.getpid()}.pid').touch() or time.sleep(0.03)\n"
        "evo.maximize(lambda x: note() or x[0], size=1, epochs=1, jobs=2)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stderr == ""
    assert len(list(Path().glob("*.pid"))) > 1


def test_the_best_outlives_a_restart():
    search = evo.AskTell("cmaes", bounds=(-5, 5), size=2)
    for epoch in range(300):
        search.tell([-(x @ x) for x in search.ask()])
        assert epoch < 80 or search.best @ search.best < 1e-6


def test_what_workers_would_get_wrong_stays_at_home(monkeypatch, caplog):
    source = (
        "import time\nGOAL = 0\ndef loss(x):\n    time.sleep(0.02)\n    return abs(x[0] - GOAL)\n"
    )
    Path("moved_goal.py").write_text(source)
    monkeypatch.syspath_prepend(Path.cwd())
    import moved_goal

    moved_goal.GOAL = 3
    one, two = (evo.minimize(moved_goal.loss, size=1, epochs=2, jobs=jobs) for jobs in (1, 2))
    assert one.value == two.value
    assert "stays on one core" in caplog.text


def test_no_champion_is_an_error():
    with pytest.raises(evo.InputError, match="finite score"):
        evo.maximize(lambda x, seed: x[0] if seed % 10 else np.nan, size=1, epochs=3)


@pytest.mark.parametrize("optimum", [5e4, -1e9])
def test_an_open_entry_travels_as_far_as_needed(optimum):
    best = evo.minimize(lambda x: (x[0] - optimum) ** 2, size=1, steps=2000, jobs=1)
    assert best.x == pytest.approx([optimum], rel=1e-6)
