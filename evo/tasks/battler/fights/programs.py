"""A long-lived program that gets a fight on each line, and answers with its result."""

import json
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from threading import Thread
from time import monotonic, sleep
from typing import Any, NamedTuple

_RESULTS = {1: 1, 0.5: 0, 0: -1}
SECONDS_BETWEEN_LOOKS = 0.25


class Launch(NamedTuple):
    command: str | tuple[str, ...]
    """Text goes to the shell, and a tuple to the Python of the machine that runs it."""
    greeting: str
    """What it gets before the first fight."""
    timeout: float


class FightError(Exception):
    """Its arguments are the index of the fight, and what went wrong."""


class Program:
    def __init__(self, launch: Launch) -> None:
        self.launch, self._deadline, self._is_late = launch, float("inf"), False
        command = launch.command
        self._process = subprocess.Popen(
            command if isinstance(command, str) else (sys.executable, *command),
            shell=isinstance(command, str),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # so that a shell's children end with it
        )
        self._unsent = launch.greeting
        Thread(target=self._watch, daemon=True).start()

    def margins(self, fights: Sequence[str]) -> list[int]:
        """All are sent at once, so that it never waits for the next."""
        assert self._process.stdout
        sender = Thread(target=self._send, args=[self._unsent + "".join(fights)], daemon=True)
        self._unsent, margins = "", list[int]()
        sender.start()
        while len(margins) < len(fights):
            self._deadline = monotonic() + self.launch.timeout
            margins.append(self._margin(self._process.stdout.readline(1000), len(margins)))
        self._deadline = float("inf")
        sender.join()
        return margins

    def end(self) -> None:
        if self._process.poll() is not None:
            return
        with suppress(OSError):
            if sys.platform == "win32":
                tree = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(tree, capture_output=True, check=False)
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _send(self, text: str) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(text.encode())
            self._process.stdin.flush()
        except OSError:  # It has ended, and its missing answer says so.
            with suppress(OSError):
                self._process.stdin.close()

    def _watch(self) -> None:
        while self._process.poll() is None:
            sleep(SECONDS_BETWEEN_LOOKS)
            if monotonic() > self._deadline:
                self._is_late = True
                self.end()

    def _margin(self, line: bytes, index: int) -> int:
        answer = None
        with suppress(ValueError, TypeError, KeyError):
            return _RESULTS[answer := json.loads(line)]
        if self._is_late:
            seconds = f"{self.launch.timeout:g} s"
            hint = "A program has to flush each line; --fight-timeout allows longer"
            raise FightError(index, f"gave no answer within {seconds}. {hint}")
        if not line:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            raise FightError(index, f"ended with status {self._process.returncode}")
        if isinstance(answer, dict) and "error" in answer:
            raise FightError(index, f"raised {answer['error']}")
        raise FightError(
            index, f"answered {line.decode(errors='replace').strip()[:80]}, not 1, 0.5 or 0"
        )


class Pool:
    """The programs of one process. They start when needed, and serve one caller at a time.

    They end with the job that holds the pool. A worker that is sent a pool has one of its own.
    """

    def __init__(self, launch: Launch) -> None:
        self.launch, self._idle, self._all = launch, list[Program](), list[Program]()
        weakref.finalize(self, _end_all, self._all)

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_a_worker, (self.launch,)

    @contextmanager
    def program(self) -> Iterator[Program]:
        try:
            program = self._idle.pop()
        except IndexError:
            self._all.append(program := Program(self.launch))
        yield program
        self._idle.append(program)

    def end(self) -> None:
        self._idle.clear()
        _end_all(self._all)


def _end_all(programs: list[Program]) -> None:
    while programs:
        programs.pop().end()


@lru_cache(maxsize=2)
def _on_a_worker(launch: Launch) -> Pool:
    return Pool(launch)
