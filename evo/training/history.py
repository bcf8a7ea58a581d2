"""A run's table of epochs, which goes on growing while a spreadsheet program holds it."""

import csv
import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from evo.errors import InputError
from evo.support.disk import patiently, sync_file
from evo.support.records import write_atomically
from evo.training.tally import Epoch

logger = logging.getLogger(__name__)


class History:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.copy = path.with_name(f"{path.name}.new")
        """Takes the rows while the file is held, and then the file's place."""

    def append(self, epochs: Sequence[Epoch]) -> int:
        """Returns the length in bytes, all of which are then on the disk."""
        with self._opened() as file:
            rows = io.StringIO()
            csv.writer(rows).writerows([*([] if file.tell() else [Epoch._fields]), *epochs])
            file.write(rows.getvalue().encode())
            sync_file(file)
            return file.tell()

    def cut_to(self, length: int) -> None:
        """Keep the whole rows within that many bytes."""
        with self._opened() as file:
            file.seek(0)
            file.truncate(file.read(length).rfind(b"\n") + 1)

    def rows(self) -> Iterator[dict[str, float]]:
        """Without a last one that a crash cut short."""
        path = self.copy if self.copy.exists() else self.path
        if not path.exists():
            return
        with patiently(lambda: path.open(encoding="utf-8-sig", newline="")) as file:
            try:
                for row in csv.DictReader(line for line in file if line.endswith("\n")):
                    yield {name: float(row[name] or "nan") for name in Epoch._fields}
            except (csv.Error, KeyError, ValueError) as error:
                raise InputError(f"{path} is damaged ({error}). Delete it.") from None

    def _opened(self) -> BinaryIO:
        with suppress(FileNotFoundError, PermissionError):
            self.copy.replace(self.path)
        if not self.copy.exists():
            with suppress(PermissionError):
                return self.path.open("a+b")
            write_atomically(self.copy, patiently(self.path.read_bytes))
            logger.info("%s cannot be written just now, so it goes on in %s.", self.path, self.copy)
        return patiently(lambda: self.copy.open("a+b"))
