"""Run folders. Every write leaves a folder that can be resumed, whenever the process dies."""

import itertools
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from zipfile import BadZipFile

from filelock import FileLock, Timeout

from evo.disk import make_folder, patiently, replace_files, sync_folder
from evo.errors import InputError
from evo.records import SAVED_MEGABYTES, Record, read_bytes, write_atomically
from evo.training import checkpoint
from evo.training.command import resume_command
from evo.training.history import History
from evo.training.loop import Epoch, Training
from evo.training.settings import Settings

_LOCK = ".lock"


def free_path(parent: Path, stem: str, suffix: str = "") -> Path:
    names = (stem + f"-{number}" * (number > 1) + suffix for number in itertools.count(1))
    return next(parent / name for name in names if not (parent / name).exists())


def new_file(out: str | Path | None, stem: str, suffix: str) -> Path:
    if out is None:
        return free_path(Path(), stem, suffix)
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Choose another --out, or delete it.")
    return Path(out)


def write_file(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    write_atomically(path, content)


def check_free(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        resume = "."
        if (path / _LOCK).exists():
            resume = f", or go on with: {resume_command(path, _planned_task(path))}"
        raise InputError(f"{path} exists already. Choose another --out{resume}")


def _planned_task(folder: Path) -> str:
    """The name of the task of a run or search, if it can be read."""
    for name in ("config.json", "search.json"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(read_bytes(folder / name, SAVED_MEGABYTES))["task"]["name"])
    return ""


def create_folder(path: Path, files: Mapping[str, Record]) -> None:
    """The folder appears whole or not at all, and never in place of anything."""
    check_free(path)
    try:
        if path.is_dir():  # It may be a mount point or the current folder, so it stays.
            (path / _LOCK).touch(exist_ok=False)
            _save_all(files, path)
            return
        make_folder(path.parent)
        with tempfile.TemporaryDirectory(
            prefix=".new-", dir=path.parent, ignore_cleanup_errors=True
        ) as scratch:
            draft = Path(scratch) / path.name
            draft.mkdir()
            _save_all(files, draft)
            patiently(draft.rename, path)
        sync_folder(path.parent)
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}. Try another --out.") from None


def _save_all(files: Mapping[str, Record], folder: Path) -> None:
    replace_files(folder, {name: own.content_for(folder / name) for name, own in files.items()})


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another process is working in {folder}. Wait for it.") from None
    with lock:
        yield


class RunFolder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.config = self.path / "config.json"
        self.history = self.path / "history.csv"
        self.policy = self.path / "policy.json"
        self.checkpoint = self.path / "checkpoint.npz"
        self.result = self.path / "result.json"
        self.replay = self.path / "replay.html"
        self.report = self.path / "report.html"

    def create(self, training: Training, **others: Record) -> None:
        files = {self.config.name: training.settings, self.policy.name: training.champion.policy}
        create_folder(self.path, files | others)

    def settings(self) -> Settings:
        if not self.config.is_file():
            raise InputError(
                f"{self.path} is not a run folder: it has no {self.config.name}. "
                "For a search, study or mining, evo resume draws the report again."
            )
        return Settings.load(self.config)

    def save(self, training: Training, new_epochs: Sequence[Epoch]) -> None:
        # The history goes first, so that a checkpoint never counts rows that were lost.
        length = History(self.history).append(new_epochs)
        state = {"training": training.state(), "history_bytes": length}
        policy = training.champion.policy.content_for(self.policy)
        replace_files(
            self.path, {self.checkpoint.name: checkpoint.pack(state), self.policy.name: policy}
        )

    def restore(self, training: Training) -> None:
        """Go back to the checkpoint, or to the start if there is none."""
        length = 0
        if self.checkpoint.exists():
            try:
                state = checkpoint.unpack(patiently(self.checkpoint.read_bytes))
                training.restore(state["training"])
                length = state["history_bytes"]
            except (BadZipFile, EOFError, LookupError, TypeError, ValueError) as error:
                raise InputError(
                    f"{self.checkpoint} is damaged ({error}). "
                    "Delete it to train again from the start."
                ) from None
        History(self.history).cut_to(length)

    def epochs(self) -> Iterator[dict[str, float]]:
        return History(self.history).rows()
