from pathlib import Path

import openpyxl
import pytest

import evo
from evo.tasks.battler.lineup_files import parse_lineup, read_lineups
from evo.tasks.battler.unit_table import UnitTable

CLEAN = """name,attack,health,level,tribes,keywords,token
"Sly, the Fox",2,3,7,Beast Spirit,shield poison,
Blob,1,1,1,All,,
Egg,0,2,1,,taunt,yes
"""
FLAGGED = """Name;Type;Type2;Tier;ATK;Max HP;Attack Golden;Token;Taunt;Divine Shield;Venomous;Text
Sly, the Fox;Beast;Spirit;7;2;3;4;;;1;1;Sly.
Blob;all;;1;1;1;2;;;;;
Egg;Neutral;;1;0;2;0;1;x;;;"Hatches; later"
"""


def roster(text, **mapping):
    Path("units.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return UnitTable("units.csv", mapping).roster


@pytest.mark.parametrize(
    "saved",
    [
        FLAGGED,
        CLEAN + "Total,3,6,,,,\n",
        FLAGGED.replace(";", "\t").encode("utf-16"),
        "My units, version 3\n\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("shield poison", '"Divine Shield, Venomous"').replace("attack", "Damage"),
        CLEAN.replace("Beast Spirit", "Beast/Spirit").replace(",2,3,", ",2.0,3.0,"),
    ],
)
def test_the_usual_spellings(saved):
    assert roster(saved).units == roster(CLEAN).units


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in (["Unit", "Damage", "HP", "Taunt"], ["Wall", 0, 9, True], ["Imp", 2, 1, False]):
        book.active.append(row)
    book.save("units.xlsx")
    assert [(u.health, u.keywords) for u in UnitTable("units.xlsx").roster.units] == [
        (9, 1),
        (1, 0),
    ]


def test_it_says_what_it_understood_and_what_not():
    notes = " ".join(roster(FLAGGED).notes)
    assert "2 units of levels 1 to 7, 1 tokens" in notes
    assert "Max HP as health" in notes
    assert "not simulated: Attack Golden, Text" in notes
    assert "not simulated: battlecry" in " ".join(roster(CLEAN.replace("taunt", "Battlecry")).notes)


def test_other_columns_can_be_mapped():
    assert roster(FLAGGED, attack="attack golden").units[0].attack == 4


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Blob,1,1", "Blob,one,1", "row 3, column attack: 'one'"),
        ("Blob,1,1", "Blob,1,0", "row 3, column health"),
        ("Blob,1,1", "Blob,1.5,1", "row 3, column attack"),
        ("Blob,1,1", "Blob,1,", "row 3, column health: it is empty"),
        ("Blob", "", "row 3, column name"),
        ("Blob", '"sly, the fox"', "row 3, column name: .* also in row 2"),
        ("taunt", "tuant", "row 4, column keywords: .*Did you mean 'taunt'"),
        ("keywords", "abilities", "row 2, column abilities: .* needs a trigger"),
        ("level", "shield", "row 2, column shield: a flag is 0 or 1"),
        ("health", "vigour", "--map health=COLUMN"),
    ],
)
def test_errors_name_the_row_and_the_column(old, new, cause):
    with pytest.raises(evo.InputError, match=cause):
        roster(CLEAN.replace(old, new))


def test_a_token_may_be_listed_twice():
    twice = roster(CLEAN + "Egg,9,9,1,,,yes\n")
    with pytest.raises(evo.InputError, match="Several different tokens"):
        parse_lineup("Egg", twice)


def test_names_with_commas_are_quoted():
    assert parse_lineup('blob, "Sly, the Fox"', roster(CLEAN)) == (1, 0)
    with pytest.raises(evo.InputError, match="double quotes"):
        parse_lineup("Blob, Sly, the Fox", roster(CLEAN))


@pytest.mark.parametrize(
    "saved",
    [
        'unit 1,unit 2,weight\nBlob,,1\nBlob,"Sly, the Fox",1\nEgg,,0\n',
        'lineup\nBlob\n\n"Blob, ""Sly, the Fox"""\n',
        'Blob\nBlob,"Sly, the Fox"\n',
        'Lineup;Note\nBlob;first\n"Blob, ""Sly, the Fox""";second\n',
    ],
)
def test_files_of_lineups(saved):
    Path("lineups.csv").write_text(saved)
    opponents = read_lineups("lineups.csv", roster(CLEAN))
    assert (opponents.lineups, opponents.weights) == (((1,), (1, 0)), (0.5, 0.5))
