"""A designer's unit table: its roster, and what was and was not read of it."""

from collections.abc import Iterator
from pathlib import Path

from evo.errors import InputError
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.sheet import Sheet, read_sheet
from evo.tasks.battler.rosters.columns import (
    SPELLINGS,
    STATS,
    FightReading,
    at_star,
    column_named,
    find_columns,
    is_decisive,
    number_share,
)
from evo.tasks.battler.rosters.parsing import RosterParser
from evo.tasks.battler.rosters.units import MAX_UNITS, Roster

BUILT_IN = Path(__file__).with_name("units.csv")


class UnitTable:
    def __init__(self, path: str | Path | None, reading: FightReading | None = None) -> None:
        self.reading = reading = reading or FightReading()
        headings = SPELLINGS["name" if reading.is_own else "health"].split()
        self.file: Sheet = read_sheet(
            path or BUILT_IN, lambda cell: key_of(cell) in headings, MAX_UNITS
        )
        if len(self.file.row_numbers) > MAX_UNITS:
            raise InputError(f"{path} has over {MAX_UNITS:,} units.")
        self.columns = find_columns(self.file, reading)
        stats = [found[0] for field, found in self.columns.items() if field in STATS]
        self.sheet = at_star(self.file, reading.star, stats)
        self.parser = RosterParser(self.sheet, self.columns, reading)
        roster = self.parser.roster
        notes = self._notes(roster, "The built-in set" if path is None else Path(path).name)
        self.roster = roster.replace(notes=tuple(notes), caveat=self._caveat())

    @property
    def rows(self) -> list[int]:
        """The sheet's row of each unit."""
        return self.parser.unit_rows

    @property
    def unread(self) -> list[int]:
        """The columns that no field has, and that the user has not set aside."""
        used = {index for found in self.columns.values() for index in found}
        used |= {column_named(self.sheet, name) for name in self.reading.ignore}
        return [index for index in range(len(self.sheet.names)) if index not in used]

    @property
    def unread_numbers(self) -> list[int]:
        return [index for index in self.unread if number_share(self.sheet, index) > 0.5]

    def rules_problem(self, remedies: str) -> str:
        """Why a verdict would be about another game than the designer's."""
        sheet = self.sheet
        names = [sheet.names[index] for index in self.unread_numbers if is_decisive(sheet, index)]
        if self.reading.is_own or not names:
            return ""
        return (
            f"{sheet.path} has {', '.join(names)}, which these rules do not read, so any verdict "
            f"would be about another game. {remedies}"
        )

    def cost_problem(self) -> str:
        """Why a limit on the cost would mislead. Levels stand in where nothing else could."""
        others = [self.sheet.names[index] for index in self.unread_numbers]
        if "cost" in self.columns or ("level" in self.columns and not others):
            return ""
        hint = f", as one of: {', '.join(others)[:300]}"
        return (
            f"There is a limit on the cost, but no cost was read from {self.sheet.path}. "
            f"Name its column with --map cost=COLUMN{hint * bool(others)}."
        )

    def name_in(self, row: int) -> str:
        return self.parser.name_in(row)

    def _caveat(self) -> str:
        names = [
            self.sheet.names[index] for index in self.unread_numbers if self.sheet.names[index]
        ]
        if self.reading.is_own or not names:
            return ""
        return f"This holds only if no fight needs these unread numbers: {', '.join(names)}."

    def _notes(self, roster: Roster, label: str) -> Iterator[str]:
        names, drafted = self.sheet.names, len(roster.draftable)
        levels = [roster.units[index].level for index in roster.draftable] or [0]
        span = f" of levels {min(levels)} to {max(levels)}"
        yield (
            f"{label}: {drafted:,} units{span * ('level' in self.columns)}, "
            f"{len(roster.units) - drafted:,} tokens, {len(roster.tribes)} tribes, "
            f"{sum(bool(unit.abilities) for unit in roster.units):,} with abilities."
        )
        if self.sheet.path == BUILT_IN:
            return
        read = {field: " + ".join(names[i] for i in found) for field, found in self.columns.items()}
        shown = (
            field if key_of(name) == field else f"{name} as {field}" for field, name in read.items()
        )
        yield f"Read: {', '.join(shown)}."
        if roster.tribes:
            yield f"Tribes: {', '.join(roster.tribes)}."
        if self.sheet.columns != self.file.columns:
            yield f"Stats by star are those of star {self.reading.star}; --star picks another."
        others = [names[index] or "(unnamed)" for index in self.unread]
        if self.reading.is_own:
            yield "Your fight gets all columns."
        elif others:
            yield f"Columns that are not simulated: {', '.join(others)}."
        if keywords := self.parser.other_keywords:
            yield f"Keywords that are not simulated: {', '.join(sorted(keywords))}."
        yield from self.sheet.notes
