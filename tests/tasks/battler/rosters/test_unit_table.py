from pathlib import Path

import openpyxl
import pytest

import evo
from evo.tasks.battler.lineups.files import parse_lineup, read_lineups
from evo.tasks.battler.rosters.columns import FightReading
from evo.tasks.battler.rosters.unit_table import UnitTable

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
    return UnitTable("units.csv", FightReading(map=mapping)).roster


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
        ("Blob,1,1", "Blob,-1.5,1", "row 3, column attack"),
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
        'unit 2,unit 1\n,Blob\n"Sly, the Fox",Blob\n',
        'Lineup;Note\nBlob;first\n"Blob, ""Sly, the Fox""";second\n',
    ],
)
def test_files_of_lineups(saved):
    Path("lineups.csv").write_text(saved)
    opponents = read_lineups("lineups.csv", roster(CLEAN))
    assert (opponents.lineups, opponents.weights) == (((1,), (1, 0)), (0.5, 0.5))


def lineups(text, units=CLEAN):
    Path("lineups.csv").write_bytes(text.encode())
    return read_lineups("lineups.csv", roster(units)).lineups


def test_unquoted_names_run_on_past_their_heading():
    assert lineups("lineup\nBlob, Egg\nEgg, Blob, Egg\n") == ((1, 2), (2, 1, 2))


def test_a_unit_is_no_summary():
    text = "unit 1,weight\nEgg,1\nMean,1\nTotal,2\n"
    assert lineups(text, CLEAN.replace("Blob", "Mean")) == ((2,), (1,))


@pytest.mark.parametrize("listed", ["Bl\u00f6b", "Blo\u0308b"])
@pytest.mark.parametrize("typed", ["Bl\u00f6b", "Blo\u0308b"])
def test_accents_match_however_they_are_stored(listed, typed):
    units = CLEAN.replace("Blob", listed)
    assert lineups(typed, units) == (parse_lineup(typed, roster(units)),) == ((1,),)


def test_the_header_does_not_count_towards_the_limit():
    assert len(lineups("lineup\n" + "Egg\n" * 10_000)) == 10_000
    with pytest.raises(evo.InputError, match="over 10,000 lineups"):
        lineups("lineup\n" + "Egg\n" * 10_001)


def test_a_long_table_is_not_read_to_its_end():
    with pytest.raises(evo.InputError, match="over 10,000 rows"):
        roster(CLEAN + "Egg,0,2\n" * 11_000 + "x" * 200_000)


def test_a_wrapped_heading_is_named_in_one_line():
    with pytest.raises(evo.InputError, match="row 2, column Max HP: 'x'"):
        roster('name,attack,"Max\nHP"\nEgg,1,x\nPup,1,1\n')
