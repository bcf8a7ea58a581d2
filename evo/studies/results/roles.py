"""Which column of a table is the method, the task, the run, the step, the episode or the score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo.errors import InputError, unknown
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.numbers import OUTCOMES, is_number
from evo.spreadsheets.readers.json_tables import KEY
from evo.spreadsheets.sheet import Sheet
from evo.studies.results import vocabulary as words
from evo.studies.results.vocabulary import stem, subject, words_in

ACROSS = ("methods", "tasks", "runs")
_SAMPLE = 1000


class Roles(NamedTuple):
    """What the user has said about the columns, by their names."""

    column: str | None = None
    by: Sequence[str] = ()
    ids: Sequence[str] = ()
    task_column: str | None = None
    step_column: str | None = None
    episode_column: str | None = None
    ignore: Sequence[str] = ()
    across: str | None = None
    """What several columns of scores stand for."""


@dataclass
class Layout:
    """Columns by their places. Several in one role name it together."""

    scores: list[int] = field(default_factory=list)
    methods: list[int] = field(default_factory=list)
    tasks: list[int] = field(default_factory=list)
    runs: list[int] = field(default_factory=list)
    episodes: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    across: str | None = None
    ignored: list[int] = field(default_factory=list)

    @property
    def taken(self) -> set[int]:
        ids = (*self.methods, *self.tasks, *self.runs, *self.episodes, *self.steps)
        return {*self.scores, *ids, *self.ignored}


def column_named(sheet: Sheet, name: str) -> int:
    for form in (str, key_of, stem):
        if form(name) in (names := list(map(form, sheet.names))):
            return names.index(form(name))
    raise unknown(f"column of {sheet.path}:", name, sheet.names)


def find_layout(sheet: Sheet, roles: Roles, *, alone: bool) -> Layout:
    """Only a table that is `alone` may have a column for each method, or methods to be guessed."""
    if len(sheet.names) == 1 and roles == Roles():
        return Layout(scores=[0])
    _check_names(sheet)
    return _Reader(sheet, roles, alone).layout()


def _check_names(sheet: Sheet) -> None:
    if not any(sheet.names):
        raise InputError(f"{sheet.path} has {len(sheet.names)} columns and no header. Add one.")
    for index, name in enumerate(sheet.names):
        if index and not name:
            row = next(row for row, cell in enumerate(sheet.columns[index]) if cell)
            raise sheet.fault(
                row, index, "it has a value and no name. Is a decimal comma unquoted?"
            )


class _Reader:
    def __init__(self, sheet: Sheet, roles: Roles, alone: bool) -> None:
        def places(*names: str | None) -> list[int]:
            return [column_named(sheet, name) for name in names if name]

        self.sheet, self.alone, self.has_given_ids = sheet, alone, bool(roles.ids)
        self.found = Layout(
            *(places(roles.column), places(*roles.by), places(roles.task_column)),
            *(places(*roles.ids), places(roles.episode_column), places(roles.step_column)),
            roles.across,
            places(*roles.ignore),
        )

    def layout(self) -> Layout:
        found = self.found
        found.methods = found.methods or self._methods()
        if found.across != "tasks":
            found.tasks = found.tasks or self._tasks()
        if not self.has_given_ids:
            self._take_ids()
        found.steps = found.steps or self._steps()
        self._take_first_column()
        found.scores = found.scores or self._scores()
        if self.alone and not found.methods and found.across != "methods":
            found.methods = self._guessed_methods()
        return found

    def _free(self, is_wanted: Callable[[str], object] = lambda name: True) -> list[int]:
        taken = self.found.taken
        return [
            at for at, name in enumerate(self.sheet.names) if at not in taken and is_wanted(name)
        ]

    def _methods(self) -> list[int]:
        named = self._free(lambda name: subject(name) in words.METHODS)
        varied = [at for at in named if self._repeats(at) and self._count(at) > 1]
        return (varied or [at for at in named if self._repeats(at) or not self._is_numeric(at)])[:1]

    def _tasks(self) -> list[int]:
        named = self._free(lambda name: subject(name) in words.TASKS)
        has_runs = bool(self._free(_names_a_run))
        for at in self._free(lambda name: subject(name) in words.PERHAPS_TASKS):
            name, first = self.sheet.names[at], self.sheet.columns[at][0]
            counts = self._is_numeric(at) or words_in(first)[0][:-1] in (stem(name), stem(name)[0])
            if not counts or (has_runs and subject(name) in ("function", "problem", "instance")):
                named.append(at)
        return named

    def _take_ids(self) -> None:
        found, names = self.found, self.sheet.names
        episodes = self._free(lambda name: subject(name) in words.EPISODES or _names_a_test(name))
        seeds = [at for at in self._free(_names_a_seed) if at not in episodes]
        runs = self._free(lambda name: subject(name) in words.RUNS)
        others = self._free(lambda name: subject(name) in words.OTHER_IDS)
        if not (episodes or seeds or runs or others):
            others = self._free(lambda name: words_in(name)[-1] == "id")
        # Runs that share a seed are one run, but the seeds within one run are its episodes.
        if runs and seeds and not self._varies(seeds[0], within=runs):
            others, runs = others + runs, []
        found.runs = runs or seeds or others
        within = [at for at in (*seeds, *others) if at not in found.runs]
        found.runs += [at for at in within if stem(names[at]) == "fold"]
        within = [at for at in within if at not in found.runs and self._varies(at, found.runs)]
        found.episodes = found.episodes or episodes + within

    def _steps(self) -> list[int]:
        names, numeric = self.sheet.names, self._numeric()
        if len(numeric) < 2 and not self.found.scores:
            return []
        spelt = {key_of(names[at].rpartition("/")[2]): at for at in numeric}
        sure = [spelt[word] for word in words.STEPS if word in spelt]
        rising = [
            at for at in numeric if stem(names[at]) in words.PERHAPS_STEPS and self._rises(at)
        ]
        steps = [at for at in (*sure, *rising) if self._varies(at, self.found.runs)]
        self.found.ignored += [at for at in steps if at != steps[0]]
        return steps[:1]

    def _take_first_column(self) -> None:
        """It may count the rows, label them, or be the axis of curves, whatever its name."""
        found, name, cells = self.found, self.sheet.names[0], self.sheet.columns[0]
        is_keyed = found.runs or found.episodes or found.steps or found.tasks
        if 0 in found.taken or is_keyed or stem(name) in words.SCORES:
            return
        if not self._is_numeric(0):
            if found.across in ("tasks", "runs") and not found.methods:
                found.methods = [0]
            elif name == KEY or self._count(0) == len(cells):
                found.runs = [0]
        elif name == KEY:
            found.runs = [0]
        elif len(cells) > 2 and len(self._free()) > 2 and stem(name) not in words.POSITIONS:
            values = self._values(0)
            strides = np.unique(np.diff(values))
            if strides.tolist() == [1] and values[0] in (0, 1):
                found.runs = [0]
            elif len(strides) == 1 and strides[0] > 0 and len(cells) > 4:
                found.steps = [0]

    def _scores(self) -> list[int]:
        found, sheet = self.found, self.sheet
        numeric = [
            at for at in self._numeric() if words_in(sheet.names[at])[-1] not in words.SPREADS
        ]
        names = [sheet.names[at] for at in numeric]
        if found.across and numeric:
            return numeric
        if (best := words.best_score(names)) is not None:
            return [numeric[best]]
        if len(numeric) == 1:
            return numeric
        if numeric and all(_names_a_run(name.rstrip("0123456789")) for name in names):
            found.across = "runs"
            return numeric
        measures = {frozenset(words.MEASURES.intersection(words_in(name))) for name in names}
        are_metrics = len(measures) > 1 or all("/" in name for name in names)
        if numeric and self.alone and not found.methods and not are_metrics:
            found.across = "methods"
            return numeric
        remedy = ""
        if numeric and self.alone:
            kind = "tasks" if found.methods else "methods"
            remedy = f" If these columns are {kind}, and not metrics, add --across {kind}."
        raise InputError(
            f"{sheet.path}: name the scores with --column, one of {sheet.names}.{remedy}"
        )

    def _guessed_methods(self) -> list[int]:
        groupings = [at for at in self._free() if self._repeats(at) and self._count(at) > 1]
        if len(groupings) != 1:
            raise InputError(
                f"{self.sheet.path} seems to hold one method. Give another file beside it, or name "
                f"the methods with --by, one of {self.sheet.names}."
            )
        return groupings

    def _numeric(self) -> list[int]:
        named = self._free(lambda name: stem(name) not in words.POSITIONS or name == "")
        return [at for at in named if (at or self.sheet.names[at]) and self._is_numeric(at)]

    def _is_numeric(self, column: int) -> bool:
        cells = [cell for cell in self.sheet.columns[column] if cell][:_SAMPLE]
        return any(is_number(cell) or cell.casefold() in OUTCOMES for cell in cells)

    def _count(self, column: int) -> int:
        return len(set(self.sheet.columns[column]))

    def _repeats(self, column: int) -> bool:
        return 2 * self._count(column) <= len(self.sheet.row_numbers)

    def _varies(self, column: int, within: list[int]) -> bool:
        groups = self._groups(within)
        return bool(len(self._cells.drop_duplicates([*groups, column])) > self._size(groups))

    def _size(self, groups: list[int]) -> int:
        return len(self._cells.drop_duplicates(groups)) if groups else 1

    def _rises(self, column: int) -> bool:
        values, groups = pd.Series(self._values(column)), self._groups(self.found.runs)
        by_group = values.groupby([self._cells[at] for at in groups] or np.zeros(len(values)))
        changes = by_group.diff().dropna()
        is_restart = values[changes.index] <= by_group.transform("first")[changes.index]
        falls, rises = changes < 0, changes > 0
        return bool(rises.sum() > 2 * falls.sum() + 1 and not (falls & ~is_restart).any())

    def _groups(self, within: list[int]) -> list[int]:
        return [*self.found.methods, *self.found.tasks, *within]

    def _values(self, column: int) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
        try:
            return self.sheet.numbers(column)
        except InputError:  # Then it is no step, and nobody asked for it.
            return np.full(len(self.sheet.row_numbers), np.nan)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        return pd.DataFrame(dict(enumerate(self.sheet.columns)), dtype=object)


def _names_a_seed(name: str) -> bool:
    return "seed" in (subject(name), words_in(name)[-1]) or stem(name) == "seedvalue"


def _names_a_run(name: str) -> bool:
    return _names_a_seed(name) or subject(name) in words.RUNS | {"trial"}


def _names_a_test(name: str) -> bool:
    """The likes of eval_seed."""
    first, *rest = words_in(name)
    return first in ("eval", "evaluation", "test", "episode") and rest in (["seed"], ["episode"])
