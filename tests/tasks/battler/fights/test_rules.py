"""The rules beside a plain reference, which follows every branch of luck to an exact result."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import evo
from evo.parallel.workers import Workers
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import KEYWORD_SPELLINGS, Roster, Unit

FIGHTS = 4000


@dataclass(frozen=True)
class Piece:
    attack: Fraction
    health: Fraction
    words: frozenset
    speed: Fraction = Fraction(1)
    armor: int = 0
    strikes: int = 0


def hurt(row, place, hitter, amount):
    own = row[place]
    if amount > 0 and "shield" in own.words:
        own = replace(own, words=own.words - {"shield"})
    elif amount > 0:
        own = replace(own, health=0 if "poison" in hitter.words else own.health - amount)
    return (*row[:place], own, *row[place + 1 :])


def living(rows):
    return tuple(tuple(own for own in row if own.health > 0) for row in rows)


def front(rows):
    while all(rows):
        fronts, rows = [row[0] for row in rows], list(rows)
        for side, own in enumerate(fronts):
            for _ in range(1 + ("windfury" in own.words)):
                for place in range(min(1 + ("cleave" in own.words), len(rows[1 - side]))):
                    rows[1 - side] = hurt(rows[1 - side], place, own, own.attack)
        rows = living(rows)
    return {len(rows[0]) - len(rows[1]): 1}


@cache
def timed(rows, due=()):
    if not due:
        if not all(rows := living(rows)):
            return {len(rows[0]) - len(rows[1]): 1}
        now = min((own.strikes + 1) / own.speed for row in rows for own in row)
        due = [
            (side, own)
            for side, row in enumerate(rows)
            for own in row
            if (own.strikes + 1) / own.speed == now
        ]
        rows = tuple(
            tuple(replace(own, strikes=own.strikes + ((side, own) in due)) for own in row)
            for side, row in enumerate(rows)
        )
    (side, hitter), *rest = due
    foes = rows[1 - side]
    standing = [place for place, own in enumerate(foes) if own.health > 0]
    targets = [place for place in standing if "taunt" in foes[place].words] or standing
    chances = Counter()
    for place in targets or [None]:
        after = (
            foes if place is None else hurt(foes, place, hitter, hitter.attack - foes[place].armor)
        )
        for margin, chance in timed(
            (rows[0], after) if side == 0 else (after, rows[1]), tuple(rest)
        ).items():
            chances[margin] += Fraction(chance) / max(len(targets), 1)
    return chances


def played(rules, rows):
    units = [
        Unit(
            name="",
            **{name: float(getattr(own, name)) for name in ("attack", "health", "speed", "armor")},
            keywords=sum(KEYWORD_SPELLINGS[word] for word in own.words),
        )
        for own in (*rows[0], *rows[1])
    ]
    first, second = np.split(np.arange(len(units)), [len(rows[0])])
    simulator = Simulator.of(Roster(units=units, rules=rules), Workers(1))
    return Counter(simulator.duel(tuple(first), tuple(second), np.arange(FIGHTS)).tolist())


def boards(words, most, **more):
    halves = st.integers(3, 10).map(lambda count: Fraction(count, 2))
    pieces = st.builds(
        Piece, halves, halves, st.frozensets(st.sampled_from(words), max_size=2), **more
    )
    return st.tuples(*[st.lists(pieces, min_size=1, max_size=most).map(tuple)] * 2)


@given(rows=boards(["shield", "poison", "cleave", "windfury"], 12))
def test_front_agrees_with_the_reference_on_boards_of_up_to_twelve(rows):
    assert played("front", rows).keys() == front(rows).keys()


SPEEDS = st.sampled_from([Fraction(1, 2), Fraction(1), Fraction(3, 2), Fraction(3)])


@given(rows=boards(["shield", "poison", "taunt"], 3, speed=SPEEDS, armor=st.integers(0, 1)))
def test_timed_agrees_with_exact_enumeration(rows):
    truth, counts = timed(rows), played("timed", rows)
    assert counts.keys() <= truth.keys()
    for margin, chance in truth.items():
        assert (
            abs(counts[margin] / FIGHTS - chance)
            <= 4.5 * (chance * (1 - chance) / FIGHTS) ** 0.5 + 1e-3
        )


def fight(text, first, second, **rules):
    Path("units.csv").write_text(text)
    return evo.fight(first, second, units="units.csv", fights=100, **rules)


def test_speed_and_armor_decide_a_timed_fight():
    text = "name,attack,health,armor,attack_speed\nOx,12,90,0,0.5\nFerret,10,80,6,2.0\n"
    result = fight(text, "Ox", "Ferret", rules="timed")
    assert result.odds.loss == 1
    assert sum("Ferret attacks" in line for line in result.log) == 9
    assert "hit for 6 " in "".join(result.log)
    assert "hit for 11.28 " in "".join(
        fight(text, "Ox", "Ferret", rules="timed", armor="percent").log
    )


def test_friends_answer_a_buff_once_and_an_attack_before_it_lands():
    text = (
        "name,attack,health,keywords,abilities\nDrake,0,1,taunt,start: buff self +1/+0\n"
        "Coach,0,1,,friend buff: buff it +0/+1\nMedic,0,1,,friend attacked: grant it shield\n"
        "Rat,1,1,,\n"
    )
    log = [line.strip() for line in fight(text, "Drake,Coach,Coach", "Rat").log]
    assert [line for line in log if "becomes" in line] == [
        f"A's Drake becomes 1/{n}" for n in (1, 2, 3)
    ]
    log = "".join(fight(text, "Drake,Medic", "Rat,Rat,Rat", rules="front").log)
    assert "Drake is hit" not in log
    assert log.endswith("A wins by 2")


def test_summons_keep_their_order_across_a_wide_row():
    rows = "".join(f"U{n},{n},1,death: summon 2 Pup\n" for n in range(1, 12))
    text = f"name,attack,health,abilities\nPup,0,1,\nWall,1,1000,\n{rows}"
    log = fight(text, ",".join(f"U{n}" for n in range(1, 12)), "Wall", rules="front").log
    struck = [
        line.split()[-1 - ("#" in line)] for line in log if line.startswith("B's Wall attacks")
    ]
    # The board is full at first, so the first has room for one pup.
    assert struck == ["U1", "Pup", *(own for n in range(2, 12) for own in (f"U{n}", "Pup", "Pup"))]


def test_a_wide_board_plays_small_lineups_alike():
    roster, rng = UnitTable(None).roster, np.random.default_rng(0)
    simulator, boards, rows = (
        Simulator.of(roster, Workers(1)),
        rng.integers(60, size=(2, 500, 7)),
        np.arange(500),
    )
    wide = np.pad(boards, ((0, 0), (0, 0), (0, 1)), constant_values=-1)
    narrow = simulator.margins(*boards, rows, rows, rows)
    assert np.array_equal(simulator.margins(*wide, rows, rows, rows), narrow)
