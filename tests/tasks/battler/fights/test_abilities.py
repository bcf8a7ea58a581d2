"""Each fight here has one possible course, which is worked out by hand."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evo
from evo.tasks.battler.rosters.notation import parse_abilities
from evo.tasks.battler.rosters.unit_table import UnitTable

EXTRAS = """Dummy,0,1,,,
Wall,0,50,,taunt,
Cub,1,1,Beast,,
Lamb,0,1,Beast,,
Ogre,9,99,,,
Chimera,0,1,All,,
"""


def fight(hero, first, second, *more):
    rows = "\n".join(
        ["name,attack,health,tribes,keywords,abilities", f"Hero,{hero}", *more, EXTRAS]
    )
    Path("units.csv").write_text(rows)
    return evo.fight(first, second, units="units.csv", fights=20)


def log(*arguments):
    return "\n".join(line.strip() for line in fight(*arguments).log)


@pytest.mark.parametrize(
    ("ability", "first", "expected", "unexpected"),
    [
        ("start: buff self +2/+3", "Hero", "Hero becomes 3/4", None),
        (
            "start: buff neighbours +0/+1",
            "Cub,Lamb,Hero,Dummy",
            "Lamb becomes 0/2\nA's Dummy becomes",
            "Cub becomes",
        ),
        (
            "start: buff all Beasts +0/+1",
            "Hero,Dummy,Chimera",
            "Chimera becomes 0/2",
            "Dummy becomes",
        ),
        ("start: buff all friends +0/+1", "Hero,Dummy", "Dummy becomes 0/2", "Hero becomes"),
        ("start: buff all enemies -20/-1", "Hero", "Ogre becomes 0/98", None),
        ("start: damage 3 random enemies 7", "Hero", "and has 92 health", "has 85"),
        ("start: grant self divine shield", "Hero", "Hero loses its shield", None),
        ("with 2 Beast: buff self +5/+0", "Hero,Lamb", "Hero becomes 6/1", None),
        ("with 2 Beast: buff self +5/+0", "Hero,Dummy", "Hero dies", "becomes"),
        ("attack: buff self +4/+0", "Hero,Dummy", "Ogre is hit for 5", None),
        (
            "death: summon Cub; buff neighbours +0/+1",
            "Lamb,Hero,Dummy",
            "Lamb becomes",
            "Cub becomes",
        ),
        ("hurt: damage it 10", "Hero", "hit for 10 by A's Hero, and has 88", None),
        ("hurt: buff self +0/+50", "Hero", "Hero dies", "becomes"),
        (
            "death: buff neighbours +0/+1",
            "Lamb,Hero,Dummy,Chimera",
            "Lamb becomes 0/2\nA's Dummy becomes 0/2",
            "Chimera becomes",
        ),
        ("death: summon 7 Cub", "Hero,Dummy,Dummy,Dummy,Dummy", "Cub #3 enters", "Cub #4"),
        ("friend Beast death: buff self +1/+0", "Cub,Hero,Wall", "Hero becomes 2/1", "becomes 3/1"),
        ("start: summon Lamb; friend summon: grant it taunt", "Hero", "Lamb gains taunt", None),
    ],
)
def test_each_trigger_effect_and_target(ability, first, expected, unexpected):
    told = log(f"1,1,Beast,,{ability}", first, "Ogre")
    assert expected in told
    assert unexpected is None or unexpected not in told


def test_tokens_take_the_dead_units_place_and_turn_before_it_is_reborn():
    told = log("1,1,,reborn,death: summon Cub", "Hero,Wall", "Ogre")
    assert "Hero dies\nA's Hero acts on death\nA's Cub enters as 1/1\nA's Hero #2 enters" in told
    attackers = [
        line.split(" attacks")[0]
        for line in told.splitlines()
        if line.startswith("A") and "attacks" in line
    ]
    assert attackers == ["A's Hero", "A's Cub", "A's Hero #2", "A's Cub #2"]


def test_a_tribe_bonus_comes_once_at_its_threshold():
    bonus = "Pack,,,,,with 2 Beast: buff all Beast +1/+1"
    assert log("1,1,Beast,,", "Hero,Cub,Lamb", "Cub", bonus).count("becomes") == 3


@pytest.mark.parametrize(
    "hero",
    ["1,1,,,death: summon 2 Hero", "1,99999,,,hurt: damage it 1", "1,99999,,,"],
    ids=["summons", "triggers", "strikes"],
)
def test_endless_fights_hit_a_limit(hero):
    assert fight(hero, "Hero", "Hero").odds.limit == 1


def test_a_fight_without_attack_is_a_tie():
    assert fight("0,1,,,", "Hero", "Hero").odds.tie == 1


ROSTER = UnitTable(None).roster
PIECES = (
    "start: death: hurt: friend with 2 0 99999999999 summon buff damage grant self it all random"
)
PIECES += " enemy friends Beast Pup +1/+1 -1/0 shield ; : /"


@settings(max_examples=500)
@given(words=st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=7))
def test_any_text_parses_or_is_refused_clearly(words):
    try:
        abilities = parse_abilities(" ".join(["start:", *words]), ROSTER)
    except evo.InputError as error:
        assert "\n" not in str(error)
    else:
        assert abilities
