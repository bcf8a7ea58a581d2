import json
import shutil
import sys
from pathlib import Path

import pytest

import evo

pytestmark = pytest.mark.usefixtures("no_charts")

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_fight"
TABLE, FIGHT = EXAMPLE / "units.csv", f"{EXAMPLE}/fight.py:fight"


def mights():
    rows = [f"U{n},1,{30 if n == 0 else 10},note" for n in range(8)]
    Path("units.csv").write_text("\n".join(["name,tier,might,abilities", *rows]))
    return "units.csv"


def by_might(first, second, seed):
    import random

    lead = sum(unit["might"] for unit in first) - sum(unit["might"] for unit in second)
    return random.random() < 0.6 + lead / 100  # It favours the first side.


@pytest.mark.skipif(not shutil.which("node"), reason="It needs Node.")
def test_the_examples_agree_in_both_languages(command):
    line = f"fight Archer,Knight Shade,Hound --units {TABLE}"
    python = command.json(line, "--fight", FIGHT)
    node = command.json(line, "--fight-command", f'node "{EXAMPLE}/fight.mjs"')
    assert 0.05 < python["win"] < 0.95
    assert node["win"] == pytest.approx(python["win"], abs=0.05)


def test_rows_come_with_their_own_headings_and_numbers():
    Path("units.csv").write_text("Unit;Max HP;Crit;Lore\nOx;1.200;0,5;big\n007;3;;\n")

    def check(first, second, seed):
        assert first == [{"Unit": "Ox", "Max HP": 1200, "Crit": 0.5, "Lore": "big"}]
        assert second == [{"Unit": "007", "Max HP": 3, "Crit": None, "Lore": ""}] * 2
        first[0]["Max HP"] = 0
        print("A fight may talk.")
        return 1

    assert (
        evo.fight("Ox", "007,007", units="units.csv", fight=check, fights=5, jobs=1).odds.win == 1
    )


def test_balance_finds_the_truth_within_its_budget_and_patches_what_is_named():
    rules = {"fight": by_might, "size": 3, "fights": 40_000}
    result = evo.balance(mights(), suggest=True, adjust="might", **rules)
    best, *others = result.units
    assert (best.name, best.dominant) == ("U0", True)
    assert best.strength == pytest.approx(0.2, abs=1.5 * best.margin)
    assert all(abs(unit.strength) <= 2 * unit.margin for unit in others)
    assert result.fights <= 40_000
    assert (result.changes[0]["column"], result.changes[0]["new"]) == ("might", "23")
    with pytest.raises(evo.InputError, match="--adjust: might"):
        evo.balance("units.csv", suggest=True, **rules)


def test_mining_resumes_only_with_its_fight_and_ignores_jobs(command):
    whole = command.json(f"mine --units {TABLE} --size 2 --fights 9000 --out whole --fight {FIGHT}")
    plan = json.loads(Path("whole/mining.json").read_text())
    Path("stopped").mkdir()
    Path("stopped/mining.json").write_text(json.dumps(plan | {"done": plan["done"][:1]}))
    assert f"add --fight {FIGHT}" in command.refusal("resume stopped")
    assert command.json(f"resume stopped --jobs 1 --fight {FIGHT}")["lineups"] == whole["lineups"]


def test_a_lineup_run_never_runs_the_fight_that_it_names(command):
    line = (
        f"evolve --task lineup --units {TABLE} --set size=2 --steps 2000 --out run --fight {FIGHT}"
    )
    assert command.json(line, "--jobs", 1)["test"]["mean"] > 0.4
    for later in ("evaluate run", "evaluate run --set size=2", "resume run --steps 9", "watch run"):
        assert "never run code" in command.refusal(later)
    assert command.json(f"evaluate run --episodes 200 --jobs 1 --fight {FIGHT}")["mean"] > 0.3


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print(7)", "answered 7, not 1, 0.5 or 0"),
        ("raise SystemExit(3)", "ended with status 3"),
        ("import time; time.sleep(60)", "no answer within 0.5 s"),
    ],
)
def test_a_failing_program_is_named_with_its_fight(command, code, cause):
    line = f"fight U1,U2 U3 --units {mights()} --fight-timeout 0.5 --jobs 1 --fight-command"
    refusal = command.refusal(line, f'"{sys.executable}" -c "{code}"')
    assert cause in refusal
    assert refusal.endswith("U1, U2 against U3, with seed 0.")


def test_a_failing_function_is_named_with_its_line():
    with pytest.raises(evo.InputError, match=r"KeyError: 'hp' \(.*line \d+\).*U1 against U2"):
        evo.fight("U1", "U2", units=mights(), fight=lambda first, *_: first[0]["hp"], jobs=1)
