from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import evo
from evo.tasks.battler.rosters.unit_table import UnitTable

pytestmark = pytest.mark.usefixtures("no_charts")

UNITS = Path(__file__).parents[1] / "data" / "units"
FEW = {"fights": 400_000}


def table(header, rows):
    Path("units.csv").write_text("\n".join([header, *rows]) + "\n")
    return "units.csv"


def by_name(result):
    return {unit.name: unit for unit in result.units}


@pytest.mark.parametrize("count", [3, 8])
def test_clones_get_no_verdict_and_no_patch(count):
    rows = [
        f"T{tier}{n},{tier},{tier + 1},{2 * tier + 1}" for tier in range(1, 5) for n in range(count)
    ]
    result = evo.balance(table("name,tier,attack,health", rows), suggest=True, fights=100_000)
    assert {(unit.strength, unit.dominant, unit.dead) for unit in result.units} == {
        (0, False, False)
    }
    assert (result.suggested, result.combos) == (None, [])
    assert result.report.findings[0].startswith("No unit clearly differs")


def test_a_strength_is_the_win_rate_beside_a_middling_peer():
    # Alone, Big always beats a Mid, and Small always loses to one.
    rows = ["Big,3,5", "Small,1,2", *(f"Mid {n},2,4" for n in range(9))]
    units = by_name(evo.balance(table("name,attack,health", rows), size=1, **FEW))
    assert units["Big"].dominant and units["Small"].dead
    assert units["Big"].strength == pytest.approx(-units["Small"].strength, abs=0.01)
    assert units["Big"].strength == pytest.approx(0.5 * 10 / 11, abs=0.02)


def test_intervals_of_a_small_budget_cover_the_truth():
    rules = {"units": UNITS / "patch_1.csv", "max_level": 2, "rounds": 1}
    truth = by_name(evo.balance(**rules, fights=1_500_000))
    covered = [
        abs(unit.strength - truth[unit.name].strength) <= unit.margin + truth[unit.name].margin / 2
        for seed in range(1, 7)
        for unit in evo.balance(**rules, fights=12_000, seed=seed).units
    ]
    assert np.mean(covered) > 0.9


def test_costs_are_judged_at_an_equal_budget():
    result = evo.balance(UNITS / "cost_peers.csv", size=3, max_cost=75, **FEW)
    assert (result.units[0].name, result.units[0].dominant) == ("Acorn", True)
    assert by_name(result)["Juniper"].strength is None
    assert "Unaffordable, since no legal lineup has them: Juniper." in result.report.findings


def test_a_unit_alone_in_its_level_is_not_rated():
    rows = ["A,1,1,2", "B,1,2,2", "C,1,2,3", "Boss,2,9,9"]
    result = evo.balance(table("name,level,attack,health", rows), size=2, fights=20_000)
    assert by_name(result)["Boss"][1:] == (None, None, 1, False, False)


def test_a_broken_pair_is_the_headline_and_fails_the_gate(command):
    line = f"balance --units {UNITS}/combo.csv --fights 600000 --fail-above 30 --json"
    printed = command(line, status=1).out
    assert '"combos": [{"units": ["Ghoul", "Tinker"]' in printed
    assert '"failed": ["Ghoul with Tinker"' in printed
    assert "Broken: Ghoul with Tinker" in printed


def test_a_unit_that_wins_alone_has_no_partner():
    rows = ["Ogre,30,30", "Dud,0,1", *(f"Mid {n},3,{4 + n % 2}" for n in range(8))]
    assert not any(
        own["broken"] for own in evo.balance(table("name,atk,hp", rows), size=3, **FEW).combos
    )


def test_a_bonus_is_rated_and_tamed():
    rows = [f"U{n},4,{6 + n % 2},{'Ash' if n < 5 else 'Bog'}," for n in range(12)]
    rows += ["Ashes,,,,with 2 Ash: buff all Ash +0/+3", "Bogs,,,,with 3 Bog: damage all enemies 0"]
    path = table("name,attack,health,tribe,abilities", rows)
    result = evo.balance(path, size=3, suggest=True, **FEW)
    ash, bog = result.bonuses
    assert (ash["name"], ash["broken"], bog["adds"]) == ("2 Ash", True, 0)
    assert result.report.findings[0].startswith("Broken: the bonus for 2 Ash")
    assert (result.changes[0]["name"], result.changes[0]["kind"]) == ("Ashes", "nerf")


def test_a_patch_is_small_helps_and_touches_nothing_else():
    old = (UNITS / "patch_1.csv").read_text().replace(",", ";").replace("\n", "\r\n")
    Path("units.csv").write_bytes(f"My units\r\n\r\n{old}".encode("utf-16"))
    result = evo.balance("units.csv", suggest=True, fights=3_000_000, rounds=1)
    new = result.suggested.read_bytes().decode("utf-16").removeprefix("My units\r\n\r\n")
    cells = [(a, b) for a, b in zip(old.split(";"), new.split(";"), strict=True) if a != b]
    assert sorted(cells) == sorted((own["old"], own["new"]) for own in result.changes)
    assert all(abs(int(a) - int(b)) <= max(int(a) / 4, 1) for a, b in cells if a.isdigit())
    assert {own["kind"] for own in result.changes if own["name"] == "King"} == {"nerf"}
    after = evo.balance(result.suggested, fights=500_000, rounds=1, seed=5)
    assert after.spread < 0.85 * result.spread


def test_a_designers_patch_is_measured():
    result = evo.balance(UNITS / "patch_2.csv", against=UNITS / "patch_1.csv", fights=1_500_000)
    moved = {
        own["name"]: own["change"] / own["margin"]
        for own in result.against["units"]
        if own["margin"]
    }
    assert max(moved["King"], moved["Hydra"], -moved["Squire"]) < -1
    assert result.against["lineups"][0]["old"] == pytest.approx(0.5, abs=0.06)


def test_an_old_fault_does_not_fail_a_new_patch():
    path = table("name,attack,health", ["Big,9,9", *(f"Mid {n},2,4" for n in range(6))])
    rules = {"size": 2, "fights": 40_000, "fail_above": 10}
    assert evo.balance(path, **rules).failed == ["Big"]
    assert evo.balance(path, against=path, **rules).failed == []


def test_opponents_decide_what_is_strong():
    rows = ["Adder,1,1,poison,", "Giant,9,30,,x", *(f"Mid {n},3,4,," for n in range(5))]
    Path("log.csv").write_text("match,board\n1,Giant\n")
    path = table("name,attack,health,keywords,token", rows)
    assert by_name(evo.balance(path, size=1, opponents="log.csv", fights=40_000))["Adder"].dominant


def test_a_stopped_balance_resumes_to_the_same_table(command, monkeypatch):
    table("name,attack,health", [f"unit{n},{n},{30 if n == 3 else 9 - n}" for n in range(1, 9)])
    line = "balance --units units.csv --size 2 --fights 300000 --suggest --out"
    whole = command.json(line, "whole")
    with monkeypatch.context() as stopping:
        stopping.setattr("evo.api.balancing.Patcher", Mock(side_effect=KeyboardInterrupt))
        command(line, "stopped", status=130)
    Path("units.csv").unlink()
    resumed = command.json("resume stopped")
    assert resumed["units"] == whole["units"]
    assert Path(resumed["suggested"]).read_text() == Path(whole["suggested"]).read_text()


def test_the_bots_purchases_stand_beside_the_strengths(monkeypatch):
    monkeypatch.setattr("evo.api.balancing.BOT_GAMES", 20)
    rows = ["Ox,1,9,9", *(f"Rat {n},1,1,{1 + n % 2}" for n in range(9))]
    result = evo.balance(table("name,level,attack,health", rows), bot="greedy", fights=20_000)
    ox, rat, *_ = result.purchases
    assert ox["bought"] == ox["offered"] > 150
    assert rat["bought"] < rat["offered"]
    assert "In the full game" in result.path.read_text()


def test_the_full_game_needs_levels(command):
    table("name,attack,health", ["Ox,9,9", "Rat,1,1"])
    assert "by level" in command.refusal("evolve --task battler --units units.csv")
    assert UnitTable("units.csv").roster.units[0].level == 1
