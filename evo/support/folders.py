"""Folders and files for results. They appear whole, and never in place of anything."""

import itertools
import json
import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evo.errors import InputError
from evo.support.disk import make_folder, patiently, replace_files, sync_folder
from evo.support.records import SAVED_MEGABYTES, Record, read_bytes, write_atomically
from evo.support.shell import evo_command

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


def runs_code(task: str) -> bool:
    return ":" in task.removeprefix("gym:")  # Gymnasium too imports what precedes a colon.


def again_with(option: str, value: str) -> str:
    return (
        "This was begun with a fight of your own, and saved files never run code by themselves. "
        f"If you trust it, add --{option.replace('_', '-')} {shlex.quote(value)}"
    )


def task_flags(task: str) -> list[str]:
    """Saved files never run code by themselves, so a command on them names a user's task again."""
    return ["--task", task] if runs_code(task) and not task.startswith("python:") else []


def resume_command(folder: Path, task: str = "") -> str:
    if task.startswith("python:"):  # No command line can name an object.
        return f"evo.resume({str(folder)!r}, task=...)"
    return evo_command("resume", folder, *task_flags(task))
