import json
from collections import Counter
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.parallel.workers import Workers
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import KEYWORD_SPELLINGS, Roster, Unit

PAIRS = json.loads((Path(__file__).parents[3] / "data/fights.json").read_text())["pairs"]


def margins(a, b, fights):
    units = [
        Unit(name="", **unit | {"keywords": sum(KEYWORD_SPELLINGS[k] for k in unit["keywords"])})
        for unit in (*a, *b)
    ]
    first, second = tuple(range(len(a))), tuple(range(len(a), len(units)))
    return Simulator.of(Roster(units=units), Workers(2)).duel(first, second, np.arange(fights))


def assert_agree(ours, fights, theirs, their_fights):
    """Within 4.5 standard errors, for every outcome that is expected at least 20 times."""
    for outcome in ours.keys() | theirs.keys():
        pooled = (ours[outcome] + theirs[outcome]) / (fights + their_fights)
        error = (pooled * (1 - pooled) * (1 / fights + 1 / their_fights)) ** 0.5
        gap = abs(ours[outcome] / fights - theirs[outcome] / their_fights)
        assert gap <= 4.5 * error + 1e-9 or pooled * min(fights, their_fights) < 20, outcome


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["id"])
@pytest.mark.parametrize("sign", [1, -1], ids=["as recorded", "sides swapped"])
def test_reference_fights_agree_in_results_and_margins(pair, sign):
    played = sign * margins(*(pair["a"], pair["b"])[::sign], 200_000)
    recorded = Counter({int(margin): count for margin, count in pair["margins"].items()})
    assert_agree(Counter(played.tolist()), len(played), recorded, pair["fights"])
    results = Counter({1: pair["wins"], 0: pair["ties"], -1: pair["losses"]})
    assert_agree(Counter(np.sign(played).tolist()), len(played), results, pair["fights"])


@cache
def exact(ours, theirs):
    """Each margin's chance with `ours` to move. A unit is (attack, health, waiting, words)."""
    if not (ours and theirs and any(unit[0] for unit in ours + theirs)):
        return {0 if ours and theirs else len(ours) - len(theirs): Fraction(1)}
    if not any(unit[0] for unit in ours):
        return {-margin: p for margin, p in exact(theirs, ours).items()}
    if not any(unit[0] and unit[2] for unit in ours):
        ours = tuple((a, h, True, words) for a, h, _, words in ours)
    agent = next(place for place, unit in enumerate(ours) if unit[0] and unit[2])
    ours = tuple((a, h, w and place > agent, words) for place, (a, h, w, words) in enumerate(ours))
    targets = [place for place, unit in enumerate(theirs) if "taunt" in unit[3]] or range(
        len(theirs)
    )
    outcome = Counter()
    for target in targets:
        reach = 1 if "cleave" in ours[agent][3] else 0
        left = [
            hit(u, ours[agent]) if abs(p - target) <= reach else u for p, u in enumerate(theirs)
        ]
        kept = [hit(u, theirs[target]) if p == agent else u for p, u in enumerate(ours)]
        for margin, p in exact(
            *(tuple(u for u in side if u[1] > 0) for side in (left, kept))
        ).items():
            outcome[-margin] += p / len(targets)
    return outcome


def hit(victim, hitter):
    attack, health, waiting, words = victim
    if hitter[0] and "shield" in words:
        return attack, health, waiting, words - {"shield"}
    return attack, 0 if hitter[0] and "poison" in hitter[3] else health - hitter[0], waiting, words


WORDS = st.frozensets(st.sampled_from(["taunt", "shield", "poison", "cleave"]), max_size=2)
BOARDS = st.lists(
    st.tuples(st.integers(0, 3), st.integers(1, 5), st.just(True), WORDS), min_size=1, max_size=3
).map(tuple)


@given(a=BOARDS, b=BOARDS)
def test_small_boards_agree_with_exact_enumeration(a, b):
    first = Fraction(1, 2) if len(a) == len(b) else len(a) > len(b)
    truth = Counter({margin: first * p for margin, p in exact(a, b).items()})
    truth.update({-margin: (1 - first) * p for margin, p in exact(b, a).items()})
    boards = ([{"attack": u[0], "health": u[1], "keywords": u[3]} for u in side] for side in (a, b))
    played = Counter(margins(*boards, 20_000).tolist())
    assert all(truth[margin] for margin in played)
    assert_agree(played, 20_000, Counter({m: float(p) * 1e12 for m, p in truth.items()}), 1e12)


def test_swapping_sides_mirrors_the_odds_with_abilities_too():
    roster, rng = UnitTable(None).roster, np.random.default_rng(0)
    simulator, seeds = Simulator.of(roster, Workers(2)), np.arange(10_000)
    for a, b in rng.choice(roster.draftable, (30, 2, 7)).tolist():
        there, back = (
            np.sign(simulator.duel(a, b, seeds)),
            -np.sign(simulator.duel(b, a, seeds + 10_000)),
        )
        assert_agree(Counter(there.tolist()), len(seeds), Counter(back.tolist()), len(seeds))
