"""Run folders. Every write leaves a folder that can be resumed, whenever the process dies."""

import csv
import itertools
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

from filelock import FileLock, Timeout

from evo.errors import InputError
from evo.policies.policy import Policy
from evo.records import Record, write_atomically
from evo.training import checkpoint
from evo.training.loop import Epoch, Training
from evo.training.settings import Settings


class Result(Record):
    """A finished run's figures."""

    epochs: int
    steps: int
    seconds: float
    failed: int
    scores: tuple[float | None, ...]
    """The champion's on the test seeds; None for NaN or infinity."""
    metrics: dict[str, float]
    rivals: dict[str, tuple[float, ...]]
    """The built-in players' on the same seeds."""


def free_path(parent: Path, stem: str) -> Path:
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    return next(parent / name for name in names if not (parent / name).exists())


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.config = self.path / "config.json"
        self.history = self.path / "history.csv"
        self.policy = self.path / "policy.json"
        self.checkpoint = self.path / "checkpoint.npz"
        self.result = self.path / "result.json"
        self.report = self.path / "report.html"

    @classmethod
    def create(cls, path: Path, settings: Settings, policy: Policy) -> Self:
        """The folder appears whole or not at all, and never in place of anything."""
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(
                f"{path} exists already. Choose another --out, or go on with: evo resume {path}"
            )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch = Path(tempfile.mkdtemp(prefix=".new-run-", dir=path.parent))
            try:
                draft = cls(scratch / "run")
                draft.path.mkdir()
                policy.save(draft.policy)
                settings.save(draft.config)
                if path.is_dir():  # It may be a mount point or the current folder: keep it.
                    (path / draft.config.name).hardlink_to(draft.config)
                    draft.policy.replace(path / draft.policy.name)
                else:
                    draft.path.rename(path)
            finally:
                shutil.rmtree(scratch)
        except OSError as error:
            raise InputError(
                f"Cannot create {path}: {error.strerror}. Try another --out."
            ) from None
        return cls(path)

    def settings(self) -> Settings:
        if not self.config.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no {self.config.name}.")
        return Settings.load(self.config)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another process is training in {self.path}. Wait for it.") from None
        with lock:
            yield

    def save(self, training: Training, new_epochs: Sequence[Epoch]) -> None:
        with self.history.open("a", newline="") as file:
            csv.writer(file).writerows([*([] if file.tell() else [Epoch._fields]), *new_epochs])
            length = file.tell()
        state = {"training": training.state(), "history_bytes": length}
        write_atomically(self.checkpoint, checkpoint.pack(state))
        training.champion.policy.save(self.policy)

    def restore(self, training: Training) -> None:
        """Go back to the checkpoint, or to the start if there is none."""
        length = 0
        if self.checkpoint.exists():
            try:
                state = checkpoint.unpack(self.checkpoint.read_bytes())
                training.restore(state["training"])
                length = state["history_bytes"]
            except (BadZipFile, EOFError, LookupError, TypeError, ValueError) as error:
                raise InputError(
                    f"{self.checkpoint} is damaged ({error}). "
                    "Delete it to train again from the start."
                ) from None
        with self.history.open("a+b") as file:
            file.seek(0)
            file.truncate(file.read(length).rfind(b"\n") + 1)

    def epochs(self) -> Iterator[dict[str, float]]:
        """The rows of the history, without a last one that a crash cut short."""
        if not self.history.exists():
            return
        with self.history.open(newline="") as file:
            try:
                for row in csv.DictReader(line for line in file if line.endswith("\n")):
                    yield {name: float(row[name] or "nan") for name in Epoch._fields}
            except (csv.Error, KeyError, ValueError) as error:
                raise InputError(f"{self.history} is damaged ({error}). Delete it.") from None
