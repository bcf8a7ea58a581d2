"""Which column of a table is the method, the task, the run, the step, the episode or the score."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo.errors import InputError, unknown
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.numbers import OUTCOMES, is_number
from evo.spreadsheets.readers.json_tables import KEY
from evo.spreadsheets.sheet import Sheet
from evo.studies.results import headers
from evo.studies.results import vocabulary as words
from evo.studies.results.drift import is_grid
from evo.studies.results.vocabulary import stem, subject, words_in

ACROSS = ("methods", "tasks", "runs", "steps")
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
    summaries: list[int] = field(default_factory=list)

    @property
    def taken(self) -> set[int]:
        ids = (*self.methods, *self.tasks, *self.runs, *self.episodes, *self.steps)
        return {*self.scores, *ids, *self.ignored, *self.summaries}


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

        self.sheet, self.alone = sheet, alone
        self.found = Layout(
            *(places(roles.column), places(*roles.by), places(roles.task_column)),
            *(places(*roles.ids), places(roles.episode_column), places(roles.step_column)),
            roles.across,
            places(*roles.ignore),
        )

    def layout(self) -> Layout:
        found = self.found
        found.methods = found.methods or self._methods()
        self._take_columns_of_runs()
        if found.across != "tasks":
            found.tasks = found.tasks or self._tasks()
        self._take_ids()
        if found.across != "steps":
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
        labelled = [at for at in named if self._repeats(at) or not self._is_numeric(at)]
        return (varied or labelled or self._runs_that_name_methods())[:1]

    def _runs_that_name_methods(self) -> list[int]:
        return [
            at
            for at in self._free(lambda name: subject(name) in words.RUNS)
            if headers.methods_with_runs(set(self.sheet.columns[at]), are_curves=False)
        ]

    def _take_columns_of_runs(self) -> None:
        """Headings such as seed_0 and ppo_seed0 stand over scores, and not over seeds."""
        found, names = self.found, self.sheet.names
        runs = {at: run for at in self._free() if (run := headers.run_in(names[at]))}
        methods = list({method for method, _ in runs.values()})
        if len(runs) <= len(methods) or not all(map(self._is_numeric, runs)):
            return
        if found.scores or words.best_score([names[at] for at in self._free()]) is not None:
            found.ignored += runs
        elif len(methods) == 1:
            found.scores, found.across = list(runs), found.across or "runs"
        elif found.methods or headers.are_metrics(methods):
            raise InputError(
                f"{self.sheet.path} has columns of runs for each of {sorted(methods)}, which "
                "cannot be pooled. Keep those of one in the file."
            )
        else:
            found.scores, found.across = list(runs), "methods"

    def _tasks(self) -> list[int]:
        named = self._free(lambda name: subject(name) in words.TASKS)
        has_runs = bool(self._free(words.names_a_run))
        for at in self._free(lambda name: subject(name) in words.PERHAPS_TASKS):
            name, first = self.sheet.names[at], self.sheet.columns[at][0]
            counts = self._is_numeric(at) or words_in(first)[0][:-1] in (stem(name), stem(name)[0])
            if not counts or (has_runs and subject(name) in ("function", "problem", "instance")):
                named.append(at)
        return named

    def _take_ids(self) -> None:
        found, names = self.found, self.sheet.names
        episodes = self._free(
            lambda name: subject(name) in words.EPISODES or words.names_a_test(name)
        )
        seeds = [at for at in self._free(words.names_a_seed) if at not in episodes]
        runs = self._free(lambda name: subject(name) in words.RUNS)
        others = self._free(lambda name: subject(name) in words.OTHER_IDS)
        if found.runs:
            episodes = [at for at in episodes if self._varies(at, found.runs)]
        elif not (episodes or seeds or runs or others):
            found.runs = self._free(lambda name: words_in(name)[-1] == "id")
        else:  # The seeds within one run are its episodes. Otherwise the seed names the run.
            is_seeded = seeds and not (runs and self._varies(seeds[0], within=runs))
            found.runs = list(seeds if is_seeded else runs or others)
        rest = [at for at in dict.fromkeys((*seeds, *others, *runs)) if at not in found.taken]
        within = [at for at in rest if self._varies(at, found.runs)]
        found.episodes = found.episodes or episodes + within
        found.ignored += [
            at
            for at in rest
            if at not in within and (at not in others or stem(names[at]) == "fold")
        ]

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
            if found.across in ("tasks", "runs", "steps") and not found.methods:
                found.methods = [0]
            elif name == KEY or self._count(0) == len(cells):
                found.runs = [0]
        elif name == KEY:
            found.runs = [0]
        elif len(cells) > 2 and len(self._free()) > 2 and stem(name) not in words.POSITIONS:
            values = self._values(0)
            if (np.diff(values) == 1).all() and values[0] in (0, 1):
                found.runs = [0]
            elif is_grid(values) and len(cells) > 4:
                found.steps = [0]

    def _scores(self) -> list[int]:
        found, sheet = self.found, self.sheet
        numeric = [
            at for at in self._numeric() if words_in(sheet.names[at])[-1] not in words.SPREADS
        ]
        names = [sheet.names[at] for at in numeric]
        best = None if found.across else words.best_score(names)
        if best is not None or (len(numeric) == 1 and not found.across):
            return [numeric[best or 0]]
        self._refuse_axes(numeric)
        is_keyed = found.tasks or found.steps or found.runs
        if names and all(map(headers.is_summary, names)) and found.methods and not is_keyed:
            raise InputError(
                f"{sheet.path} holds only summaries, {names}. A test needs the score of each run."
            )
        if found.across and (scores := self._columns_across(numeric)):
            return scores
        if numeric and self.alone and not found.methods and not headers.are_metrics(names):
            found.across = "methods"
            return numeric
        advice = headers.advice_on(names) if self.alone and found.methods else ""
        raise InputError(
            f"{sheet.path}: name the scores with --column, one of {sheet.names}.{advice}"
        )

    def _columns_across(self, numeric: list[int]) -> list[int]:
        found, names = self.found, self.sheet.names
        if found.across == "steps":
            if steps := [at for at in numeric if is_number(names[at])]:
                return steps
            raise InputError(f"{self.sheet.path}: --across steps needs numbers as headings.")
        if found.across != "methods":  # A method may well be named "mean".
            found.summaries = [at for at in self._numeric() if headers.is_summary(names[at])]
        return [at for at in numeric if at not in found.summaries]

    def _guessed_methods(self) -> list[int]:
        groupings = [at for at in self._free() if self._repeats(at) and self._count(at) > 1]
        if len(groupings) != 1:
            raise InputError(
                f"{self.sheet.path} seems to hold one method. Give another file beside it, or name "
                f"the methods with --by, one of {self.sheet.names}."
            )
        self._refuse_axes(groupings)
        return groupings

    def _refuse_axes(self, columns: list[int]) -> None:
        """A grid that comes again in every run is no method and no score."""
        for at in filter(self._repeats, columns):
            values = pd.Series(self._values(at))
            grid = np.unique(values)
            if not is_grid(grid) or not (self.found.runs or len(grid) > 4):
                continue
            places = values.groupby(self._keys(self.found.runs)).cumcount().to_numpy()
            if (values == grid[places % len(grid)]).all():
                name = shlex.quote(self.sheet.names[at])
                raise InputError(
                    f"{self.sheet.path}: {name} rises by equal strides in every run. If it is the "
                    f"axis of learning curves, add --step-column {name}."
                )

    def _numeric(self) -> list[int]:
        named = self._free(lambda name: stem(name) not in words.POSITIONS or name == "")
        return [at for at in named if (at or self.sheet.names[at]) and self._is_numeric(at)]

    def _is_numeric(self, column: int) -> bool:
        cells = islice(filter(None, self.sheet.columns[column]), _SAMPLE)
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
        values = pd.Series(self._values(column))
        by_group = values.groupby(self._keys(self.found.runs))
        changes = by_group.diff().dropna()
        is_restart = values[changes.index] <= by_group.transform("first")[changes.index]
        falls, rises = changes < 0, changes > 0
        return bool(rises.sum() > 2 * falls.sum() + 1 and not (falls & ~is_restart).any())

    def _keys(self, within: list[int]) -> list[pd.Series]:
        keys = [self._cells[at] for at in self._groups(within)]
        return keys or [pd.Series(0, self._cells.index)]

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
