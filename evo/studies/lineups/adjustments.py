"""The small changes that a cell of a unit table allows."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from evo.errors import InputError
from evo.spreadsheets.editing import Editor
from evo.support.arrays import Floats
from evo.tasks.battler.rosters.columns import stars_in
from evo.tasks.battler.rosters.editing import adjustable, with_cells
from evo.tasks.battler.rosters.unit_table import UnitTable

_FRACTIONS = (0.25, 0.5, 1)
_NUMBER = re.compile(r"\d+")


class Step(NamedTuple):
    """One number of one cell, moved."""

    column: int
    place: int | None
    """Which number of an ability's text."""
    old: float
    new: float

    @property
    def size(self) -> float:
        return abs(self.new - self.old) / max(abs(self.old), abs(self.new))


class Adjuster:
    def __init__(self, table: UnitTable, max_step: float, names: Sequence[str]) -> None:
        self.table, self.max_step = table, max_step
        self.columns = columns = adjustable(table, names)
        self.editor, self._has_abilities = Editor(table.file), not names
        self._numbers = {column: table.sheet.numbers(column, beside=columns) for column in columns}
        self._grains = {column: _grain(values) for column, values in self._numbers.items()}

    def stat_steps(self, row: int, column: int) -> list[Step]:
        old = float(self._numbers[column][row])
        moved = self._moved(old, self._grains[column]) if math.isfinite(old) else []
        return self._readable(row, [Step(column, None, old, new) for new in moved])

    def ability_steps(self, row: int) -> Iterator[list[Step]]:
        """For each number in the row's abilities."""
        for column in self.table.columns.get("abilities", ()) if self._has_abilities else ():
            numbers = _NUMBER.findall(self.table.sheet.columns[column][row])
            for place, old in enumerate(map(float, numbers)):
                steps = [Step(column, place, old, new) for new in self._moved(old, 1)]
                yield self._readable(row, steps)

    def cells(self, row: int, steps: list[Step]) -> dict[int, float | str]:
        """The new content of the row's cells, by column."""
        cells: dict[int, float | str] = {s.column: s.new for s in steps if s.place is None}
        for column in {step.column for step in steps} - cells.keys():
            moved = {step.place: step.new for step in steps if step.column == column}
            cells[column] = _with_numbers(self.table.sheet.columns[column][row], moved)
        return cells

    def file_cells(self, row: int, steps: list[Step]) -> dict[int, float | str]:
        """As `cells`, but with the other stars of a stat, and its percent sign."""
        cells = self.cells(row, steps)
        for column, new in cells.items():
            stars, star = stars_in(self.table.file.columns[column][row]), self.table.reading.star
            if isinstance(new, float) and (len(stars) > 1 or stars[0].endswith("%")):
                place = min(star, len(stars)) - 1
                sign = "%" * stars[place].endswith("%")
                stars[place] = self.editor.written(column, 100 * new if sign else new) + sign
                cells[column] = "/".join(stars)
        return cells

    def described(self, row: int, steps: list[Step]) -> list[tuple[str, str, str]]:
        """Each changed cell's heading, and its text before and after."""
        sheet, cells = self.table.file, self.file_cells(row, steps).items()
        return [
            (sheet.names[c], sheet.columns[c][row], self.editor.written(c, new)) for c, new in cells
        ]

    def _moved(self, old: float, grain: float) -> list[float]:
        """A number that is not zero stays so, since that would be another kind of unit."""
        bound = max(self.max_step * abs(old), 1 if grain == 1 or not old else grain)
        sizes = {max(int(fraction * bound / grain + 1e-9), 1) * grain for fraction in _FRACTIONS}
        moved = (round(old + sign * size, 9) for size in sorted(sizes) for sign in (-1, 1))
        return [new for new in moved if new > 0 or old < 0 > new]

    def _readable(self, row: int, steps: list[Step]) -> list[Step]:
        kept = []
        for step in steps:
            with suppress(InputError):  # It may be out of range, or part of a token's name.
                with_cells(self.table, row, self.cells(row, [step]))
                kept.append(step)
        return [step for step in kept if self.editor.is_editable(row, step.column)]


def _with_numbers(text: str, moved: Mapping[int | None, float]) -> str:
    places = iter(range(len(text)))
    return _NUMBER.sub(lambda old: f"{moved.get(next(places), float(old[0])):.0f}", text)


def _grain(values: Floats) -> float:
    """1 for whole numbers, 0.1 for those with one decimal, and so on."""
    decimals = (
        Decimal(f"{value:.6g}").as_tuple().exponent for value in values[np.isfinite(values)]
    )
    return 10.0 ** max(min(0, *map(int, decimals), 0), -4)
