"""Run commands as a user would, and measure them from outside."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from time import perf_counter
from typing import Any


@dataclass
class Measured:
    output: str
    seconds: float
    megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def python(*arguments: object, cwd: str | None = None, **environment: str) -> Measured:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=out,
            stderr=errors,
            cwd=cwd,
            env=os.environ | environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{arguments} failed:\n{errors.read()}")
        return Measured(out.read(), seconds, usage.ru_maxrss / 1024)


def evo(line: str, cwd: str | None = None, **environment: str) -> Measured:
    """In an empty folder, unless `cwd` is given."""
    with tempfile.TemporaryDirectory() as empty:
        return python("-m", "evo", *line.split(), cwd=cwd or empty, **environment)
