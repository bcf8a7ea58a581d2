"""The memory of a command and its workers while it runs, at each tenth of the time. Linux only.

python benchmarks/memory.py "anneal --task cartpole --target 501 --time 30m"
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import sleep

import numpy as np


def megabytes(process: int) -> float:
    folder = Path("/proc", str(process))
    children = [int(n) for own in folder.glob("task/*/children") for n in own.read_text().split()]
    return int((folder / "statm").read_text().split()[1]) / 256 + sum(map(megabytes, children))


with tempfile.TemporaryDirectory() as scratch:
    words, samples = [sys.executable, "-m", "evo", *sys.argv[1].split()], []
    command = subprocess.Popen(words, cwd=scratch, stderr=subprocess.DEVNULL)
    while command.poll() is None:
        with suppress(OSError):  # A process has just ended.
            samples.append(megabytes(command.pid))
        sleep(1)
print("MB:", *(f"{np.median(tenth):.0f}" for tenth in np.array_split(samples, 10)))
