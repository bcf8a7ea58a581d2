from pathlib import Path

import pytest

from evo.tasks.battler.rosters.tribes import tribes_in
from evo.tasks.battler.rosters.unit_table import UnitTable


def read(text, **options):
    Path("units.csv").write_text(text)
    return UnitTable("units.csv", **options)


@pytest.mark.parametrize(
    ("cells", "abilities", "first"),
    [
        (["Moon Cult", "Moon Knight", "Moon Knight"], "", ["Moon Cult"]),
        (["Undead Beast", "Beast"], "", ["Undead", "Beast"]),
        (["Undead Beast"], "start: buff all Beast +1/+1", ["Undead", "Beast"]),
        (["Dark Elf", "Elf"], "with 2 Dark Elf: summon Imp", ["Dark Elf"]),
        (["Dark Elf, Mage", "Elf"], "", ["Dark Elf", "Mage"]),
        (["Undead Beast", "Beast, Undead"], "", ["Undead", "Beast"]),
    ],
)
def test_a_space_parts_tribes_only_where_the_table_shows_that(cells, abilities, first):
    assert list(tribes_in(cells, abilities)[0]) == first


def test_any_number_of_tribe_columns_and_words():
    roster = read(
        "name,attack,health,Type 1,Type 12,abilities\n"
        "Chimera,1,1,Goat,Moon Cult,friend Moon Cult death: buff all Moon Cult +1/+1\n"
    ).roster
    (unit,) = roster.units
    assert unit.tribes == ("Goat", "Moon Cult")
    assert (unit.abilities[0].about, unit.abilities[0].among) == ("Moon Cult", "Moon Cult")


@pytest.mark.parametrize(
    ("columns", "cells", "is_price"),
    [
        ("mana", "3", True),
        ("mana", "60", False),
        ("tier,mana", "1,3", False),
        ("supply_cost", "8", True),
    ],
)
def test_a_spells_mana_is_no_price(columns, cells, is_price):
    assert read(f"name,attack,health,{columns}\nOx,1,1,{cells}\n").roster.priced == is_price
