"""Long jobs: a plan is kept in a folder together with the work that is done, and resumed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from evo.support.folders import create_folder, locked, resume_command
from evo.support.records import Record

logger = logging.getLogger(__name__)


class Plan(Record):
    """All that decides a job's result, and how far it has come."""

    file: ClassVar[str]
    activity: ClassVar[str]
    """As in "Mining in FOLDER"."""

    @classmethod
    def is_in(cls, folder: Path) -> bool:
        return (folder / cls.file).is_file()


@dataclass
class JobFolder[P: Plan]:
    path: Path
    plan: P

    @classmethod
    def begin(cls, path: Path, plan: P, **others: Record) -> Self:
        create_folder(path, {plan.file: plan, **others})
        return cls(path, plan)

    @classmethod
    def open(cls, path: str | Path, kind: type[P]) -> Self:
        return cls(Path(path), kind.load(Path(path, kind.file)))

    def keep(self, plan: P) -> None:
        plan.save(self.path / plan.file)
        self.plan = plan

    @contextmanager
    def working(self, again: str | None = None) -> Iterator[None]:
        """`again` is the command that goes on, if resuming the folder will not do."""
        with locked(self.path):
            again = again or resume_command(self.path)
            logger.info(
                "%s in %s. If stopped, go on with: %s", self.plan.activity, self.path, again
            )
            yield
