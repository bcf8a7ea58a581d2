"""Which cells of a unit table a patch may change, and the roster that results."""

from collections.abc import Mapping, Sequence
from typing import Any

from evo.errors import InputError
from evo.spreadsheets.editing import Edits
from evo.tasks.battler.rosters.columns import STATS, column_named
from evo.tasks.battler.rosters.notation import parse_abilities
from evo.tasks.battler.rosters.parsing import for_own_fight
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Ability, Roster, Unit


def adjustable(table: UnitTable, names: Sequence[str]) -> list[int]:
    """The columns of numbers that a patch may change: those named, or else all stats."""
    stats = {found[0] for field, found in table.columns.items() if field in STATS}
    stats |= set(table.unread_numbers if table.reading.is_own else ())
    stats -= set(table.columns.get("level", ()))
    offered = ", ".join(table.sheet.names[index] for index in sorted(stats))
    if table.reading.is_own and not names:
        raise InputError(f"Name the columns that a patch may change, with --adjust: {offered}")
    for name in (name for name in names if column_named(table.sheet, name) not in stats):
        raise InputError(f"A patch cannot change {name}. Give --adjust some of: {offered}")
    return sorted({column_named(table.sheet, name) for name in names} or stats)


def rows_of_bonus(table: UnitTable, tribe: str, needs: int) -> list[int]:
    rows = table.parser.bonus_rows.items()
    return [row for row, own in rows if any((b.about, b.needs) == (tribe, needs) for b in own)]


def with_cells(
    table: UnitTable, row: int, cells: Mapping[int, float | str]
) -> Unit | tuple[Ability, ...]:
    """The unit or the bonuses of that row, if it had these cells."""
    own = table.columns.get("abilities", ())
    text = ",".join(filter(None, (str(cells.get(c, table.sheet.columns[c][row])) for c in own)))
    changes: dict[str, Any] = {}
    if cells.keys() & own:
        changes["abilities"] = parse_abilities(text, table.roster)
    if row in table.parser.bonus_rows:
        return tuple(changes["abilities"])
    for field in STATS:
        if field in table.columns and table.columns[field][0] in cells:
            changes[field] = cells[table.columns[field][0]]
    if "armor" in changes:
        changes["armor"] *= table.parser.armor_factors[row]
    unit = table.roster.units[table.rows.index(row)]
    if unit.row:
        changes["row"] = unit.row | {
            table.sheet.names[c]: for_own_fight(new) for c, new in cells.items()
        }
    return unit.replace(**changes)


def patched(table: UnitTable, edits: Edits) -> Roster:
    new = {row: with_cells(table, row, cells) for row, cells in edits.items()}
    units = [new.get(row, unit) for row, unit in zip(table.rows, table.roster.units, strict=True)]
    rows = [new.get(row, own) for row, own in table.parser.bonus_rows.items()]
    return table.roster.replace(units=units, bonuses=[bonus for own in rows for bonus in own])
