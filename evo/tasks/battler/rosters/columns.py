"""Which column of a unit table is what, and which ones the rules would pass over."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field, field_validator

from evo.errors import InputError, unknown
from evo.spreadsheets.margins import key_of
from evo.spreadsheets.numbers import MISSING, is_number
from evo.spreadsheets.selecting import as_texts
from evo.spreadsheets.sheet import Sheet
from evo.support.records import Record
from evo.tasks.battler.rosters.units import KEYWORD_SPELLINGS, Armor, Keyword, Rules

# For a name or a stat, the first spelling that a table has is taken. Other fields join all.
SPELLINGS = {
    "name": "name unit unitname minion minionname card cardname champion hero pet",
    "attack": "attack atk damage dmg attackdamage power ad",
    "health": "health maxhp maxhealth hp hitpoints life toughness",
    "level": "level tier taverntier lvl techlevel",
    "cost": "cost price gold goldcost unitcost supplycost supply manacost mana",
    "speed": "attackspeed atkspeed atkspd aspd attackspersecond attackrate as speed spd",
    "armor": "armor armour arm defense defence def",
    "tribes": "tribes tribe type types race races traits trait",
    "keywords": "keywords keyword mechanics",
    "abilities": "abilities ability",
    "token": "token istoken",
    "draftable": "draftable",
} | {
    str(keyword.name).lower(): " ".join(s for s, k in KEYWORD_SPELLINGS.items() if k == keyword)
    for keyword in Keyword
}
STATS = ("attack", "health", "level", "cost", "speed", "armor")
PRICES = ("level", "cost")
_TIMED = ("speed", "armor")
_FOR_ANY_FIGHT = ("name", *PRICES, "tribes", "token", "draftable")
_NUMBERED = ("tribes", "keywords")
"""They may have any number of columns, such as "Type 4"."""
_DEAREST_CARD = 20
_DECISIVE = re.compile(
    r"speed|spd$|armou?r|defen[cs]e|range|^crit|dodge|evasion|evade|resist|cooldown|interval"
    r"|^(as|arm|[mp]?def|mr|rng|eva|attack(spersecond|rate|time)|accuracy|block(chance)?)$"
)
"""The headings of numbers without which a fight is another game."""


class Reading(Record):
    """How a unit table is to be read."""

    map: dict[str, str] = Field(default_factory=dict, description="its columns, by field")
    ignore: tuple[str, ...] = Field((), description="columns that have no bearing on a fight")
    star: int = Field(1, ge=1, le=9, description="which of stats such as 40/60/90 counts")

    @field_validator("ignore", mode="before")
    @classmethod
    def _from_text(cls, names: object) -> object:
        return names_in(names)


def names_in(texts: object) -> tuple[str, ...]:
    """Of columns: a text with commas between them, or several."""
    return tuple(
        name.strip() for text in as_texts(texts) for name in text.split(",") if name.strip()
    )


class FightReading(Reading):
    rules: Rules = "random"
    armor: Armor = "subtract"
    is_own: bool = False
    """Whether the designer's own fight gets the rows."""


def at_star(sheet: Sheet, star: int, stats: Sequence[int]) -> Sheet:
    """With that part alone of cells such as 40/60/90. Only the `stats` must have one."""

    def part(row: int, column: int) -> str:
        cell = sheet.columns[column][row]
        if len(parts := stars_in(cell)) == 1:
            return cell
        if star > len(parts) and column in stats:
            raise sheet.fault(row, column, f"{cell!r} has nothing for --star {star}.")
        return parts[star - 1] if star <= len(parts) else cell

    return replace(
        sheet,
        columns=[
            tuple(part(row, column) for row in range(len(cells)))
            if "/" in "".join(cells)
            else cells
            for column, cells in enumerate(sheet.columns)
        ],
    )


def stars_in(cell: str) -> list[str]:
    parts = [part.strip() for part in cell.split("/")]
    return parts if all(map(is_number, parts)) else [cell]


def column_named(sheet: Sheet, name: str) -> int:
    if key_of(name) not in (keys := list(map(key_of, sheet.names))):
        raise unknown("column", name, sheet.names)
    return keys.index(key_of(name))


def find_columns(sheet: Sheet, reading: FightReading) -> dict[str, list[int]]:
    """By field."""
    keys, mapping = [key_of(name) for name in sheet.names], reading.map
    fields = [own for own in SPELLINGS if reading.rules == "timed" or own not in _TIMED]
    fields = list(_FOR_ANY_FIGHT) if reading.is_own else fields
    columns: dict[str, list[int]] = {}
    for field, name in mapping.items():
        if field in _TIMED and field not in fields and not reading.is_own:
            raise InputError(f"Only --rules timed reads {field}.")
        if field not in fields:
            raise unknown("field", field, fields)
        columns[field] = [column_named(sheet, name)] if name else []
    # One column may serve as both prices.
    taken = {index for field, found in columns.items() for index in found if field not in PRICES}
    taken |= {column_named(sheet, name) for name in reading.ignore}
    for field in fields:
        stems = [key.rstrip("0123456789") if field in _NUMBERED else key for key in keys]
        found = [i for s in SPELLINGS[field].split() for i, stem in enumerate(stems) if stem == s]
        free, is_single = (
            [index for index in found if index not in taken],
            field in ("name", *STATS),
        )
        if field == "cost":
            free = [i for i in free if not _is_for_spells(sheet, i, bool(columns["level"]))]
        columns.setdefault(field, free[:1] if is_single else free)
        if is_single and field not in mapping and free and keys.count(keys[free[0]]) > 1:
            raise InputError(f"{sheet.path} has two columns {sheet.names[free[0]]!r}.")
    for field in ("name", "attack", "health"):
        if field in fields and not columns[field]:
            raise InputError(
                f"{sheet.path} has no column for {field}. Add one, or pass "
                f"--map {field}=COLUMN with one of: {', '.join(sheet.names)[:300]}"
            )
    return {field: found for field, found in columns.items() if found}


def _is_for_spells(sheet: Sheet, column: int, has_levels: bool) -> bool:
    """Mana is a price only in a game of cards: one without tiers, where it stays small."""
    if "mana" not in key_of(sheet.names[column]):
        return False
    cells = _filled(sheet, column)
    return has_levels or not all(own.isdecimal() and int(own) <= _DEAREST_CARD for own in cells)


def _filled(sheet: Sheet, column: int) -> list[str]:
    return [cell for cell in sheet.columns[column] if cell.casefold() not in MISSING]


def number_share(sheet: Sheet, column: int) -> float:
    """Of its cells that are not empty."""
    return sum(map(is_number, cells := _filled(sheet, column))) / (len(cells) or 1)


def is_decisive(sheet: Sheet, column: int) -> bool:
    is_in_use = any(re.search("[1-9]", cell) for cell in sheet.columns[column])
    return is_in_use and bool(_DECISIVE.search(key_of(sheet.names[column])))
