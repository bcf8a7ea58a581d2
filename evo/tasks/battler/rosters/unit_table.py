"""Read a designer's unit table."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from evo.authoring import TaskId
from evo.errors import InputError, unknown
from evo.spreadsheets.editing import Edits
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.numbers import MISSING, is_number
from evo.spreadsheets.sheet import Sheet, read_sheet
from evo.support.arrays import Floats
from evo.support.fingerprint import data_fingerprint
from evo.support.records import Record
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

# For a name or a stat, the first spelling that a table has is taken. Other fields join all.
_SPELLINGS = {
    "name": "name unit unitname minion minionname card cardname",
    "attack": "attack atk damage dmg attackdamage power",
    "health": "health maxhp maxhealth hp hitpoints life toughness",
    "level": "level tier taverntier lvl techlevel",
    "cost": "cost price gold goldcost unitcost supplycost supply manacost mana",
    "tribes": "tribes tribe type types race races traits trait",
    "keywords": "keywords keyword mechanics",
    "abilities": "abilities ability",
    "token": "token istoken",
    "draftable": "draftable",
} | {
    str(keyword.name).lower(): " ".join(s for s, k in KEYWORD_SPELLINGS.items() if k == keyword)
    for keyword in Keyword
}
_STATS = ("attack", "health", "level", "cost")
_PRICES = ("level", "cost")
_SINGLE = ("name", *_STATS)
_NUMBERED = ("tribes", "keywords")
"""They may have any number of columns, such as "Type 4"."""
_DEAREST_CARD = 20
_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "\N{CHECK MARK}"), 1.0)
_FLAGS |= dict.fromkeys(("false", "no", "n"), 0.0)


class UnitTable:
    """`mapping` names a column for a field, or with "" none."""

    def __init__(self, path: str | Path | None, mapping: Mapping[str, str] | None = None) -> None:
        self.sheet: Sheet = read_sheet(
            path or BUILT_IN, lambda cell: key_of(cell) in _SPELLINGS["health"].split(), MAX_UNITS
        )
        if len(self.sheet.row_numbers) > MAX_UNITS:
            raise InputError(f"{path} has over {MAX_UNITS:,} units.")
        self.mapping = dict(mapping or {})
        self.options = {"map": self.mapping} | ({"units": str(path)} if path else {})
        """As a task takes them."""
        self.columns = self._find_columns(self.mapping)
        self.rows: list[int] = []
        """The sheet's row of each unit."""
        self._bonus_rows: dict[int, tuple[Ability, ...]] = {}
        self._other_keywords: set[str] = set()
        self.roster = self._read("The built-in set" if path is None else Path(path).name)

    def _find_columns(self, mapping: Mapping[str, str]) -> dict[str, list[int]]:
        keys = [key_of(name) for name in self.sheet.names]
        columns: dict[str, list[int]] = {}
        for field, name in mapping.items():
            if field not in _SPELLINGS:
                raise unknown("field", field, _SPELLINGS)
            if name and key_of(name) not in keys:
                raise unknown("column", name, self.sheet.names)
            columns[field] = [keys.index(key_of(name))] if name else []
        # One column may serve as both prices.
        taken = {i for field, found in columns.items() for i in found if field not in _PRICES}
        for field, spellings in _SPELLINGS.items():
            stems = [key.rstrip("0123456789") if field in _NUMBERED else key for key in keys]
            found = [i for s in spellings.split() for i, stem in enumerate(stems) if stem == s]
            free = [index for index in found if index not in taken]
            if field == "cost":
                free = [i for i in free if not self._is_for_spells(i, bool(columns["level"]))]
            columns.setdefault(field, free[:1] if field in _SINGLE else free)
            if field in _SINGLE and field not in mapping and free and keys.count(keys[free[0]]) > 1:
                raise InputError(
                    f"{self.sheet.path} has two columns {self.sheet.names[free[0]]!r}."
                )
        for field in ("name", "attack", "health"):
            if not columns[field]:
                raise InputError(
                    f"{self.sheet.path} has no column for {field}. Add one, or pass "
                    f"--map {field}=COLUMN with one of: {', '.join(self.sheet.names)[:300]}"
                )
        return {field: found for field, found in columns.items() if found}

    def _is_for_spells(self, column: int, has_levels: bool) -> bool:
        """Mana is a price only in a game of cards: one without tiers, where it stays small."""
        if "mana" not in key_of(self.sheet.names[column]):
            return False
        cells = (cell for cell in self.sheet.columns[column] if cell.casefold() not in MISSING)
        return has_levels or not all(own.isdecimal() and int(own) <= _DEAREST_CARD for own in cells)

    @property
    def unread_numbers(self) -> list[int]:
        """The columns of numbers that no field has."""
        used = {index for found in self.columns.values() for index in found}
        return [
            index
            for index, cells in enumerate(self.sheet.columns)
            if index not in used
            and (own := [cell for cell in cells if cell.casefold() not in MISSING])
            and 2 * sum(is_number(cell.partition("/")[0].strip()) for cell in own) > len(own)
        ]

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

    @property
    def adjustable(self) -> list[int]:
        """The columns of numbers that a patch may change."""
        own = {self.columns[f][0] for f in ("attack", "health", "cost") if f in self.columns}
        return sorted(own - set(self.columns.get("level", ())))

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
        for field in _STATS:
            if field in self.columns and self.columns[field][0] in cells:
                changes[field] = cells[self.columns[field][0]]
        return self.roster.units[self.rows.index(row)].replace(**changes)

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
        if field in _STATS:
            stats = [own[0] for name, own in self.columns.items() if name in _STATS]
            return self.sheet.numbers(self.columns[field][0], beside=stats)
        flags = np.array([self.sheet.numbers(column, _FLAGS) for column in self.columns[field]])
        for column, row in np.argwhere((flags != 0) & (flags != 1) & ~np.isnan(flags)).tolist():
            problem = f"a flag is 0 or 1. If this is no {field} flag, pass --map {field}="
            raise self.sheet.fault(row, self.columns[field][column], problem)
        # Where only "no" is ever marked, an empty cell means yes.
        empty = float(field == "draftable" and not (flags == 1).any())
        return np.asarray(np.nan_to_num(flags, nan=empty).max(axis=0))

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
        plain = Roster.checked({"units": units}, "table")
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
        return roster.replace(notes=tuple(self._notes(roster, label)))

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
        for field in ("name", "attack", "health", "level", "cost"):
            if field in self.columns:
                with self._at(row, field):
                    if field in values:
                        fields[field] = values[field]
                        Unit.checked(fields, "value of")
                    elif not (name if field == "name" else token and field in _PRICES):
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
        yield (
            f"{label}: {drafted:,} units of levels {min(levels)} to {max(levels)}, "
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
        used = {index for found in self.columns.values() for index in found}
        if others := [name or "(unnamed)" for i, name in enumerate(names) if i not in used]:
            yield f"Columns that are not simulated: {', '.join(others)}."
        if self._other_keywords:
            yield f"Keywords that are not simulated: {', '.join(sorted(self._other_keywords))}."
        yield from self.sheet.notes


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;/|+&.]+", text)


class TableOptions(Record):
    """The options of every task that takes a unit table."""

    units: str | None = Field(None, description="a unit table; by default the built-in one")
    map: dict[str, str] = Field(default_factory=dict, description="its columns, by field")

    def table(self) -> UnitTable:
        return UnitTable(self.units, self.map)

    def identity(self, name: str, roster: Roster, *other_data: object) -> TaskId:
        # Edited files make another game, on which a run must not be resumed.
        source = data_fingerprint(roster.model_dump_json(exclude={"notes"}), *other_data)
        given = self.model_dump(mode="json", exclude_defaults=True)
        return TaskId(name=name, options=given, source=source)


def _is_misspelt_keyword(word: str) -> bool:
    is_jumbled = sorted(word) in map(sorted, KEYWORD_SPELLINGS)
    return is_jumbled or bool(get_close_matches(word, KEYWORD_SPELLINGS, cutoff=0.85))
