"""Run commands as a user would, and measure them from outside."""

import io
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from time import perf_counter
from typing import Any


@dataclass
class Measured:
    output: str
    seconds: float
    megabytes: float
    seconds_to_output: float

    @property
    def json(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def python(*arguments: object, cwd: str | None = None, **environment: str) -> Measured:
    with tempfile.TemporaryFile("w+") as errors:
        started = perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.PIPE,
            text=True,
            stderr=errors,
            cwd=cwd,
            env=os.environ | environment,
        )
        with process.stdout as out:
            output = out.readline()
            seconds_to_output = perf_counter() - started
            output += out.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - started
        errors.seek(0)
        if status:
            raise RuntimeError(f"{arguments} failed:\n{errors.read()}")
        return Measured(output, seconds, usage.ru_maxrss / 1024, seconds_to_output)


def evo(line: str, cwd: str | None = None, **environment: str) -> Measured:
    """In an empty folder, unless `cwd` is given."""
    with tempfile.TemporaryDirectory() as empty:
        return python("-m", "evo", *line.split(), cwd=cwd or empty, **environment)


@contextmanager
def trained(line: str) -> Iterator[str]:
    """The folder of a run."""
    with tempfile.TemporaryDirectory() as folder:
        evo(f"{line} --out {folder}/run")
        yield f"{folder}/run"


def evo_here(line: str, cwd: str | None = None) -> Measured:
    """In this process, which saves the imports when runs are many and short."""
    from evo.cli import run

    output, started = io.StringIO(), perf_counter()
    with tempfile.TemporaryDirectory() as empty, chdir(cwd or empty):
        with redirect_stdout(output), redirect_stderr(io.StringIO()) as errors:
            status = run(line.split())
        if status:
            raise RuntimeError(errors.getvalue())
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds = perf_counter() - started
    return Measured(output.getvalue(), seconds, megabytes, seconds)
