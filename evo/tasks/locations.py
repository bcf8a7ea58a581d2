"""Where a job's unit table or roster lies, so that it is found from any working folder."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from evo.support.records import Record

FILE = "locations.json"
_FILE_OPTIONS = ("units", "opponents", "roster")


class Locations(Record):
    files: dict[str, tuple[str, ...]]
    """For each path as it was typed: the way there from the job's folder, and the whole path."""


def locations_for(folder: Path, options: Iterable[Mapping[str, Any]]) -> dict[str, Record]:
    """What to save in a new job's folder, by file name."""
    typed = {str(own[name]) for own in options for name in _FILE_OPTIONS if name in own}
    files = {path: tuple(_ways(Path(path), folder)) for path in typed if Path(path).is_file()}
    return {FILE: Locations(files=files)} if files else {}


def _ways(file: Path, folder: Path) -> Iterator[str]:
    with suppress(ValueError):  # There is no way from one Windows drive to another.
        yield Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    yield str(file.resolve())


def located(options: Mapping[str, Any], saved: Path) -> dict[str, Any]:
    """The options that were read from `saved`, with paths that hold in this working folder."""
    found = dict(options)
    for name in options.keys() & _FILE_OPTIONS:
        places = filter(Path.is_file, _places(str(options[name]), saved.resolve()))
        found[name] = next(map(str, places), options[name])
    return found


def _places(typed: str, saved: Path) -> Iterator[Path]:
    folders = (saved, *saved.parents)  # A search or study has runs within it.
    for folder in folders:
        if (folder / FILE).is_file():
            yield from (folder / way for way in Locations.load(folder / FILE).files.get(typed, ()))
    yield Path(typed)
    yield from (folder / typed for folder in folders)
    yield from (folder / Path(typed).name for folder in folders[:3])
