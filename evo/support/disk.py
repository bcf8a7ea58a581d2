"""Writes that outlast a power cut, and patience with files that another program holds."""

import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

PATIENCE_SECONDS, PAUSE_SECONDS = 5.0, 0.02


def patiently[**P, T](operation: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    """Windows, and a folder shared from it, denies access to a file that a scanner has open."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return operation(*arguments, **keywords)
        time.sleep(PAUSE_SECONDS)
    return operation(*arguments, **keywords)


def replace_files(folder: Path, contents: Mapping[str, bytes], *, durable: bool = True) -> None:
    """Whenever the process dies, each file holds its old content or its new one.

    If `durable`, that is also so when the power fails, at the cost of waiting for the disk.
    """
    for name, content in contents.items():
        draft = folder / f".{name}.part"
        try:
            with draft.open("wb") as file:
                file.write(content)
                if durable:
                    sync_file(file)
            patiently(draft.replace, folder / name)
        finally:
            with suppress(OSError):
                draft.unlink()
    if durable:
        sync_folder(folder)


def make_folder(path: Path) -> None:
    """With its parents, and durably."""
    missing = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
    for folder in missing:
        sync_folder(folder.parent)


def sync_file(file: BinaryIO) -> None:
    file.flush()
    _sync(file.fileno())


def sync_folder(path: Path) -> None:
    """Make the names in a folder last. Windows and some network drives have no call for that."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):  # Only local drives can.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
