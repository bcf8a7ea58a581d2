"""From the cells of a unit table to its units and tribe bonuses."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

import numpy as np

from evo.errors import InputError, unknown
from evo.spreadsheets.numbers import MISSING
from evo.spreadsheets.sheet import Sheet
from evo.support.arrays import Floats
from evo.tasks.battler.rosters.columns import PRICES, STATS, FightReading, number_share
from evo.tasks.battler.rosters.notation import parse_abilities
from evo.tasks.battler.rosters.tribes import tribes_in
from evo.tasks.battler.rosters.units import (
    KEYWORD_SPELLINGS,
    MAX_TRIBES,
    Ability,
    Keyword,
    Roster,
    Target,
    Unit,
    name_key,
)

_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "\N{CHECK MARK}"), 1.0)
_FLAGS |= dict.fromkeys(("false", "no", "n"), 0.0)


class RosterParser:
    def __init__(self, sheet: Sheet, columns: dict[str, list[int]], reading: FightReading) -> None:
        self.sheet, self.columns, self.reading = sheet, columns, reading
        self.unit_rows: list[int] = []
        self.bonus_rows: dict[int, tuple[Ability, ...]] = {}
        self.armor_factors = np.ones(len(sheet.row_numbers))
        """By row: 100 where the cell holds a percentage as a share."""
        self.other_keywords: set[str] = set()
        """Those that no rule knows."""
        self.roster = self._read()

    def name_in(self, row: int) -> str:
        return " ".join(self.sheet.columns[self.columns["name"][0]][row].split())

    def _read(self) -> Roster:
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
                self.unit_rows.append(row)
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
            for row, unit in zip(self.unit_rows, units, strict=True)
        ]
        self.bonus_rows = {row: self._bonuses(row, plain) for row in bonus_rows}
        bonuses = [bonus for own in self.bonus_rows.values() for bonus in own]
        return plain.replace(units=units, bonuses=bonuses, priced="cost" in self.columns)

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
            self.armor_factors[has_sign | (not (values >= 1).any())] = 100
            values = values * self.armor_factors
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
                columns[name] = list(
                    map(for_own_fight, sheet.numbers(index, beside=numeric).tolist())
                )
            elif name:
                columns[name] = list(map(str, sheet.columns[index]))
        return [
            dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)
        ]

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
                self.other_keywords.add(word)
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
            row, name = self.unit_rows[index], roster.units[index].name
            if (first := first_rows.setdefault(name_key(name), row)) != row:
                with self._at(row, "name"):
                    number = self.sheet.row_numbers[first]
                    raise InputError(
                        f"{name!r} is also in row {number}. Rename one, or mark a token."
                    )


def for_own_fight(value: float | str) -> float | str | None:
    """A cell as the designer's own fight gets it."""
    if isinstance(value, str):
        return value
    return None if np.isnan(value) else int(value) if value == int(value) else value


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;/|+&.]+", text)


def _is_misspelt_keyword(word: str) -> bool:
    is_jumbled = sorted(word) in map(sorted, KEYWORD_SPELLINGS)
    return is_jumbled or bool(get_close_matches(word, KEYWORD_SPELLINGS, cutoff=0.85))
