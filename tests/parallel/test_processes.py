import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

SLOW = """
import os, pathlib, time
import evo

@evo.function(size=2)
def slow(x):
    if os.getppid() != %d:
        pathlib.Path("in-worker").touch()
        time.sleep(100)
    time.sleep(0.05)
    return -x @ x
"""


def holds_within(seconds, condition):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_no_worker_outlives_a_signal(command, stop, status):
    Path("slow.py").write_text(SLOW % os.getpid())
    with command.start("evolve --task slow.py:slow --jobs 2 --out run") as process:
        assert holds_within(60, Path("in-worker").exists)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        assert process.wait(20) == status
        assert len(children) >= 2
        assert holds_within(20, lambda: not any(map(is_running, children)))
        assert ("resume run --task slow.py:slow" in process.stderr.read()) == (status == 130)


def test_a_hard_crash_shows_the_users_line(command):
    Path("crash.py").write_text("import ctypes\nctypes.string_at(0)\n")
    process = command.start("check crash.py:game")
    assert 'crash.py", line 2' in process.communicate()[1]
    assert process.returncode != 0


def test_output_in_a_legacy_code_page_and_files_in_utf_8():
    line = [sys.executable, "-X", "warn_default_encoding", "-m", "evo", "anneal"]
    line += ["--task", "cartpole", "--epochs", "1", "--out", "é 龍"]
    done = subprocess.run(
        line, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.returncode == 0, done.stderr
    assert "Report: é \\u9f8d" in done.stdout.decode("cp1252")
    assert "é 龍" in Path("é 龍/replay.html").read_text("utf-8")
    package = os.fsencode(Path(__file__).parents[2] / "evo")
    warned = [own for own in done.stderr.splitlines() if b"EncodingWarning" in own]
    assert [own for own in warned if package in own] == []
