"""Read a designer's unit table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from evo.errors import InputError, unknown
from evo.spreadsheets.editing import Edits
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.numbers import MISSING
from evo.spreadsheets.sheet import Sheet, read_sheet
from evo.support.arrays import Floats
from evo.tasks.battler.rosters.columns import (
    PRICES,
    SPELLINGS,
    STATS,
    FightReading,
    at_star,
    column_named,
    find_columns,
    is_decisive,
    number_share,
)
from evo.tasks.battler.rosters.notation import parse_abilities
from evo.tasks.battler.rosters.tribes import tribes_in
from evo.tasks.battler.rosters.units import (
    KEYWORD_SPELLINGS,
    MAX_TRIBES,
    MAX_UNITS,
    Ability,
    Keyword,
    Roster,
    Target,
    Unit,
    name_key,
)

BUILT_IN = Path(__file__).with_name("units.csv")

_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "\N{CHECK MARK}"), 1.0)
_FLAGS |= dict.fromkeys(("false", "no", "n"), 0.0)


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
        self.rows: list[int] = []
        """The sheet's row of each unit."""
        self._bonus_rows: dict[int, tuple[Ability, ...]] = {}
        self._armor_units = np.ones(len(self.sheet.row_numbers))
        self._other_keywords: set[str] = set()
        self.roster = self._read("The built-in set" if path is None else Path(path).name)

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

    def adjustable(self, names: Sequence[str]) -> list[int]:
        """The columns of numbers that a patch may change: those named, or else all stats."""
        stats = {found[0] for field, found in self.columns.items() if field in STATS}
        stats |= set(self.unread_numbers if self.reading.is_own else ())
        stats -= set(self.columns.get("level", ()))
        offered = ", ".join(self.sheet.names[index] for index in sorted(stats))
        if self.reading.is_own and not names:
            raise InputError(f"Name the columns that a patch may change, with --adjust: {offered}")
        for name in (name for name in names if column_named(self.sheet, name) not in stats):
            raise InputError(f"A patch cannot change {name}. Give --adjust some of: {offered}")
        return sorted({column_named(self.sheet, name) for name in names} or stats)

    def name_in(self, row: int) -> str:
        return " ".join(self.sheet.columns[self.columns["name"][0]][row].split())

    def rows_of_bonus(self, tribe: str, needs: int) -> list[int]:
        rows = self._bonus_rows.items()
        return [row for row, own in rows if any((b.about, b.needs) == (tribe, needs) for b in own)]

    def with_cells(self, row: int, cells: Mapping[int, float | str]) -> Unit | tuple[Ability, ...]:
        """The unit or the bonuses of that row, if it had these cells."""
        own = self.columns.get("abilities", ())
        text = ",".join(filter(None, (str(cells.get(c, self.sheet.columns[c][row])) for c in own)))
        changes: dict[str, Any] = {}
        if cells.keys() & own:
            changes["abilities"] = parse_abilities(text, self.roster)
        if row in self._bonus_rows:
            return tuple(changes["abilities"])
        for field in STATS:
            if field in self.columns and self.columns[field][0] in cells:
                changes[field] = cells[self.columns[field][0]]
        if "armor" in changes:
            changes["armor"] *= self._armor_units[row]
        unit = self.roster.units[self.rows.index(row)]
        if unit.row:
            changes["row"] = unit.row | {
                self.sheet.names[c]: _plain(new) for c, new in cells.items()
            }
        return unit.replace(**changes)

    def patched(self, edits: Edits) -> Roster:
        new = {row: self.with_cells(row, cells) for row, cells in edits.items()}
        units = [new.get(row, unit) for row, unit in zip(self.rows, self.roster.units, strict=True)]
        rows = [new.get(row, own) for row, own in self._bonus_rows.items()]
        return self.roster.replace(units=units, bonuses=[bonus for own in rows for bonus in own])

    def _text(self, field: str, row: int) -> str:
        cells = (self.sheet.columns[column][row] for column in self.columns.get(field, ()))
        return ",".join(cell for cell in cells if cell.casefold() not in MISSING)

    @contextmanager
    def _at(self, row: int, field: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.sheet.fault(row, self.columns[field][0], str(error)) from None

    def _numbers(self, field: str) -> Floats:
        if field in STATS:
            stats = [own[0] for name, own in self.columns.items() if name in STATS]
            values = self.sheet.numbers(self.columns[field][0], beside=stats)
            return self._armor(values) if field == "armor" else values
        flags = np.array([self.sheet.numbers(column, _FLAGS) for column in self.columns[field]])
        for column, row in np.argwhere((flags != 0) & (flags != 1) & ~np.isnan(flags)).tolist():
            problem = f"a flag is 0 or 1. If this is no {field} flag, pass --map {field}="
            raise self.sheet.fault(row, self.columns[field][column], problem)
        # Where only "no" is ever marked, an empty cell means yes.
        empty = float(field == "draftable" and not (flags == 1).any())
        return np.asarray(np.nan_to_num(flags, nan=empty).max(axis=0))

    def _armor(self, values: Floats) -> Floats:
        """In percent, if it is one. Cells with a percent sign, and a workbook's, come as shares."""
        column, is_percent = self.columns["armor"][0], self.reading.armor == "percent"
        has_sign = np.array([cell.endswith("%") for cell in self.sheet.columns[column]])
        if has_sign.any() and not is_percent:
            raise self.sheet.fault(int(has_sign.argmax()), column, "give --armor percent.")
        if is_percent:
            self._armor_units[has_sign | (not (values >= 1).any())] = 100
            values = values * self._armor_units
            for row in np.flatnonzero(values > 100).tolist():
                raise self.sheet.fault(row, column, "a percentage is 100 at most.")
        return values

    def _own_rows(self) -> list[dict[str, Any]]:
        """A column of numbers gives numbers, with None for an empty cell."""
        sheet, columns = self.sheet, dict[str, list[Any]]()
        numeric = [index for index in range(len(sheet.names)) if number_share(sheet, index) == 1]
        for index, name in enumerate(sheet.names):
            if name in columns:
                raise InputError(f"{sheet.path} has two columns {name!r}.")
            if name and index in numeric and index != self.columns["name"][0]:
                columns[name] = list(map(_plain, sheet.numbers(index, beside=numeric).tolist()))
            elif name:
                columns[name] = list(map(str, sheet.columns[index]))
        return [
            dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)
        ]

    def _read(self, label: str) -> Roster:
        texts = ("name", "tribes", "keywords", "abilities")
        numbers = {field: self._numbers(field) for field in self.columns if field not in texts}
        units, bonus_rows, rows = [], [], range(len(self.sheet.row_numbers))
        abilities = ";".join(self._text("abilities", row) for row in rows)
        tribes = tribes_in([self._text("tribes", row) for row in rows], abilities)
        for row in rows:
            values = {
                field: float(own[row]) for field, own in numbers.items() if not np.isnan(own[row])
            }
            if not values.keys() & {"attack", "health"} and self._text("abilities", row):
                bonus_rows.append(row)
            else:
                self.rows.append(row)
                units.append(self._unit(row, values, tribes[row]))
        if self.reading.is_own:
            units = [own.replace(row=row) for own, row in zip(units, self._own_rows(), strict=True)]
        rules = self.reading.model_dump(include={"rules", "armor"})
        plain = Roster.checked({"units": units, **rules}, "table")
        self._check(plain)
        units = [
            unit.replace(abilities=self._abilities(row, plain))
            if self._text("abilities", row)
            else unit
            for row, unit in zip(self.rows, units, strict=True)
        ]
        self._bonus_rows = {row: self._bonuses(row, plain) for row in bonus_rows}
        bonuses = [bonus for own in self._bonus_rows.values() for bonus in own]
        roster = plain.replace(units=units, bonuses=bonuses, priced="cost" in self.columns)
        return roster.replace(notes=tuple(self._notes(roster, label)), caveat=self._caveat())

    def _caveat(self) -> str:
        names = [
            self.sheet.names[index] for index in self.unread_numbers if self.sheet.names[index]
        ]
        if self.reading.is_own or not names:
            return ""
        return f"This holds only if no fight needs these unread numbers: {', '.join(names)}."

    def _unit(self, row: int, values: dict[str, float], tribes: tuple[str, ...]) -> Unit:
        name = self.name_in(row)
        token = bool(values.get("token")) or (
            "draftable" in self.columns and not values.get("draftable")
        )
        fields: dict[str, Any] = {
            "name": name,
            "attack": 0,
            "health": 1,
            "token": token,
        }
        for field in ("name", *STATS):
            if field in self.columns:
                with self._at(row, field):
                    if field in values:
                        fields[field] = values[field]
                        Unit.checked(fields, "value of")
                    elif field == "armor" or (token and field in (*PRICES, "speed")):
                        continue
                    elif field != "name" or not name:
                        raise InputError("it is empty.")
        fields["tribes"] = tribes
        fields["keywords"] = self._keywords(row, values)
        return Unit.checked({"cost": fields.get("level", 1)} | fields)

    def _keywords(self, row: int, values: dict[str, float]) -> int:
        keywords: int = sum(keyword for keyword in Keyword if values.get(str(keyword.name).lower()))
        text = re.sub(r"divine[\s_-]+shield", "shield", self._text("keywords", row).casefold())
        for word in _words(text):
            if word in KEYWORD_SPELLINGS:
                keywords |= KEYWORD_SPELLINGS[word]
            elif _is_misspelt_keyword(word):
                with self._at(row, "keywords"):
                    raise unknown("keyword", word, KEYWORD_SPELLINGS)
            else:
                self._other_keywords.add(word)
        return int(keywords)

    def _abilities(self, row: int, roster: Roster) -> tuple[Ability, ...]:
        with self._at(row, "abilities"):
            try:
                return parse_abilities(self._text("abilities", row), roster)
            except InputError as error:
                raise InputError(f"{error} To skip this column, pass --map abilities=") from None

    def _bonuses(self, row: int, roster: Roster) -> tuple[Ability, ...]:
        bonuses = self._abilities(row, roster)
        with self._at(row, "abilities"):
            if not all(b.needs and (b.token or b.target >= Target.FRIENDS) for b in bonuses):
                raise InputError(
                    "a row without attack and health is a tribe bonus, such as "
                    "'with 3 Beast: buff all Beast +1/+1'."
                )
        return bonuses

    def _check(self, roster: Roster) -> None:
        if len(roster.tribes) > MAX_TRIBES:
            raise InputError(f"{self.sheet.path} has over {MAX_TRIBES} tribes. Try --map tribes=")
        first_rows: dict[str, int] = {}
        for index in roster.draftable:
            row, name = self.rows[index], roster.units[index].name
            if (first := first_rows.setdefault(name_key(name), row)) != row:
                with self._at(row, "name"):
                    number = self.sheet.row_numbers[first]
                    raise InputError(
                        f"{name!r} is also in row {number}. Rename one, or mark a token."
                    )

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
        if self._other_keywords:
            yield f"Keywords that are not simulated: {', '.join(sorted(self._other_keywords))}."
        yield from self.sheet.notes


def _plain(value: float | str) -> float | str | None:
    if isinstance(value, str):
        return value
    return None if np.isnan(value) else int(value) if value == int(value) else value


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;/|+&.]+", text)


def _is_misspelt_keyword(word: str) -> bool:
    is_jumbled = sorted(word) in map(sorted, KEYWORD_SPELLINGS)
    return is_jumbled or bool(get_close_matches(word, KEYWORD_SPELLINGS, cutoff=0.85))
