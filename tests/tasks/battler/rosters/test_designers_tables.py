from pathlib import Path

import pytest

import evo
from evo.tasks.battler.rosters.columns import FightReading
from evo.tasks.battler.rosters.tribes import tribes_in
from evo.tasks.battler.rosters.unit_table import UnitTable


def read(text, **options):
    Path("units.csv").write_text(text)
    return UnitTable("units.csv", FightReading(**options))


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


def test_stats_by_star_and_fractions():
    text = "name,attack,health\nOtter,40/60/90,500/900/1620\nWasp,2.5,10\n"
    assert [unit.stats for unit in read(text).roster.units] == ["40/500", "2.5/10"]
    assert [unit.stats for unit in read(text, star=3).roster.units] == ["90/1620", "2.5/10"]
    with pytest.raises(evo.InputError, match="nothing for --star 4"):
        read(text, star=4)


@pytest.mark.parametrize("cells", [("30%", "0"), ("0.3", "0"), ("30", "")])
def test_armor_in_percent(cells):
    text = "name,attack,health,armor\nOx,1,1,{}\nRat,1,1,{}\n".format(*cells)
    units = read(text, rules="timed", armor="percent").roster.units
    assert [unit.armor for unit in units] == [30, 0]


@pytest.mark.parametrize(
    "column", ["Attack Speed", "ARMOUR", "def", "Range", "crit %", "Dodge chance"]
)
def test_no_verdict_on_a_game_that_is_not_simulated(command, column):
    read(f"name,level,attack,health,{column},weight\nOx,1,2,2,5,700\nRat,1,1,1,7,1\n")
    for line in (
        "fight Ox Rat",
        "mine",
        "balance",
        "evolve --task lineup",
        "evolve --task battler",
    ):
        refusal = command.refusal(f"{line} --units units.csv")
        assert column in refusal
        assert "ignore" in refusal
    notes = command.json("fight Ox Rat --units units.csv --fights 9 --ignore", column)["notes"]
    assert notes[-1].endswith("unread numbers: weight.")
