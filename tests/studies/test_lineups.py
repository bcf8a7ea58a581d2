from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import evo
from evo.parallel.workers import Workers
from evo.studies.lineups import mining_plan, sampling
from evo.studies.lineups.metagame import nash
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.lineups.files import Mixture, read_lineups
from evo.tasks.battler.lineups.space import Constraints, LineupSpace, as_lineup
from evo.tasks.battler.lineups.task import against
from evo.tasks.battler.rosters.unit_table import UnitTable

pytestmark = pytest.mark.usefixtures("no_charts")

ROSTER = UnitTable(None).roster
QUICK = {"max_level": 1, "size": 3, "rounds": 3, "fights": 600_000}


def test_fight_prints_the_contract(command):
    lineups = ["Marsh Adder, Tin Sentry, Saw Walker", "Hill Giant, Stone Marker"]
    printed = command.json("fight", *lineups, "--fights", 5000, "--order", "--log")
    assert printed["win"] + printed["tie"] + printed["loss"] == pytest.approx(1)
    wilson = stats.binomtest(round(5000 * printed["win"]), 5000).proportion_ci(method="wilson")
    assert printed["intervals"]["win"] == pytest.approx(wilson)
    assert printed["log"][0] == "A's Marsh Adder enters as 1/3"
    odds = [
        evo.fight(order, lineups[1], fights=5000).odds
        for order in permutations(lineups[0].split(", "))
    ]
    best = printed["best_order"]
    assert best["win"] - best["loss"] == pytest.approx(max(o.win - o.loss for o in odds), abs=0.02)
    assert "Did you mean 'Hill Giant'?" in command.refusal("fight", "Hil Giant", "Pup")


def test_nash_on_known_games():
    cycle = np.array([[0.5, 0.6, 0.2, 1], [0.4, 0.5, 0.7, 1], [0.8, 0.3, 0.5, 1], [0, 0, 0, 0.5]])
    assert nash(cycle) == pytest.approx([2 / 6, 3 / 6, 1 / 6, 0])


@given(
    size=st.integers(1, 7),
    slack=st.sampled_from([None, 0, 1, 8]),
    copies=st.integers(1, 3),
    tribes=st.sampled_from([(), ("beast", "Undead")]),
    seed=st.integers(0, 99),
)
def test_no_lineup_breaks_a_constraint(size, slack, copies, tribes, seed):
    max_cost = None if slack is None else 2 * size + 2 + slack
    rules = {"require": ["Brood Spider"], "ban": ["Grave Moth"], "max_level": 5, "tribes": tribes}
    space = LineupSpace(ROSTER, Constraints(size=size, copies=copies, max_cost=max_cost, **rules))
    rng = np.random.default_rng(seed)
    first, second = space.sample(rng), space.sample(rng)
    crossed = space.repair(np.where(rng.random(size) < 0.5, first, second), rng)
    for candidate in (first, crossed, *space.neighbours(crossed, 20, rng)):
        units = [ROSTER.units[index] for index in as_lineup(candidate)]
        names = Counter(unit.name for unit in units)
        assert len(units) == size
        assert names["Brood Spider"] > names["Grave Moth"] == 0
        assert max(names.values()) <= copies
        assert sum(unit.cost for unit in units) <= (max_cost or 99)
        assert all(unit.level <= 5 and not unit.token for unit in units)
        assert not tribes or all({"Beast", "Undead", "All"} & set(unit.tribes) for unit in units)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--max-cost", 6], "costs 7, above 6"),
        (["--max-level", 1, "--tribes", "Beast", "--size", 3], "Only 2 units"),
        (["--require", "Hill Giant", "--ban", "Hill Giant"], "it is banned"),
        (["--require", "Hill Giant", "--max-level", 2], "above 2"),
        (["--require", "Pup"], "a token"),
        (["--require", "Hill Giant,Hill Giant"], "Raise --copies"),
        (["--size", 13], "size"),
        (["--tribes", "Beest"], "Did you mean 'Beast'?"),
        (["--method", "cmaes"], "needs real numbers"),
    ],
)
def test_impossible_constraints_are_refused(command, flags, cause):
    assert cause in command.refusal("mine", *flags)
    assert not Path("runs").exists()


def test_mining_finds_what_enumeration_does():
    Path("foes.csv").write_text(
        "Tin Sentry,Alley Cutpurse,Grave Moth\nBurrow Vole,Candle Wisp,Spring Hopper\n"
    )
    found = evo.mine(opponents="foes.csv", **QUICK).lineups
    simulator, foes = Simulator.of(ROSTER, Workers(2)), read_lineups("foes.csv", ROSTER)
    lineups = list(permutations(range(10), 3))
    rates = against(simulator, lineups, foes, np.arange(3000)).mean(axis=1)
    assert rates[lineups.index(tuple(map(ROSTER.find, found[0].units)))] > rates.max() - 0.01
    assert len({frozenset(entry.units) for entry in found}) == len(found)


def test_mining_resumes_ignores_jobs_and_reads_its_own_lineups(command, monkeypatch):
    whole = command.json(
        "mine --max-level 2 --size 3 --rounds 3 --fights 1600000 --jobs 2 --out whole"
    )
    weights = [entry["weight"] for entry in whole["lineups"]]
    assert (weights, sum(weights)) == (sorted(weights, reverse=True), pytest.approx(1))
    page = Path(whole["report"]).read_text()
    assert all(text in page for text in ("Counters", "Matchups", "each level cap", "RMSE"))
    assert len(read_lineups("whole/lineups.csv", ROSTER).lineups) == np.count_nonzero(weights)
    plan = mining_plan.Mining.load("whole/mining.json")
    Path("stopped").mkdir()
    plan.replace(done=plan.done[:2]).save("stopped/mining.json")
    assert command.json("resume stopped --jobs 1")["lineups"] == whole["lineups"]


def test_screening_gives_valid_lineups():
    found = evo.mine(screen=True, **QUICK | {"rounds": 1}).lineups
    assert all(len(set(entry.units)) == 3 for entry in found)


@pytest.mark.parametrize("method", ["anneal", "random"])
def test_other_optimizers_run_on_the_task(command, method):
    line = f"evolve --task lineup --method {method} --set size=2 --set max_level=2 --steps 50000"
    printed = command.json(line)
    assert printed["test"]["mean"] > 0.5
    assert any(finding.startswith("Best: ") for finding in printed["findings"])
    assert command.json("evaluate", printed["run"])["mean"] > 0.45


def test_a_mixture_holds_against_every_lineup_there_is():
    mined = evo.mine(max_level=1, size=3, rounds=8, fights=1_500_000)
    weights = [own.weight for own in mined.lineups]
    lineups = [tuple(map(ROSTER.find, own.units)) for own in mined.lineups]
    mixture, simulator = Mixture(lineups=lineups, weights=weights), Simulator.of(ROSTER, Workers(2))
    rates = against(simulator, list(permutations(range(10), 3)), mixture, np.arange(4000)).mean(1)
    assert mined.best_reply - 0.03 < rates.max() < 0.54
    assert mined.fights < 1_500_000


def test_batches_of_lineups_are_legal_by_the_rule_for_one():
    rules = Constraints(size=5, copies=2, max_cost=14, require=["Brood Spider"])
    space, rng = LineupSpace(ROSTER, rules), np.random.default_rng(0)
    drawn = sampling.draw(space, np.array(space.pool[-20:]), 500, rng)
    varied = sampling.varied(space, drawn, np.array(space.pool), rng)
    anything = rng.choice(space.pool[28:33], (500, 5)) - rng.choice([0, 28], (500, 5))
    assert min(len(drawn), len(varied)) > 200
    assert all(map(space.is_valid, [*drawn.tolist(), *varied.tolist()]))
    assert sampling.are_legal(space, anything).tolist() == list(
        map(space.is_valid, anything.tolist())
    )


def test_a_match_log_gives_the_opponents_of_one_round():
    Path("log.csv").write_text(
        'match,round,units,board,result\n1,3,2,"Pup, Cog",win\n2,4,1,Hill Giant,loss\n3,4,0,,win\n'
    )
    assert len(read_lineups("log.csv", ROSTER).lineups) == 2
    assert read_lineups("log.csv", ROSTER, [("Round", "4")]).lineups == (
        (ROSTER.find("Hill Giant"),),
    )


def test_a_limit_on_costs_needs_costs(command):
    Path("units.csv").write_text("name,atk,hp,upkeep\nTitan,9,40,8\nOgre,7,30,6\nImp,2,6,1\n")
    assert "--map cost=COLUMN" in command.refusal("mine --units units.csv --size 2 --max-cost 8")
    line = "evolve --task lineup --units units.csv --set size=2 --set max_cost=8"
    assert "no cost was read" in command.refusal(line)
    mined = evo.mine("units.csv", columns={"cost": "upkeep"}, size=2, max_cost=8, fights=20_000)
    assert sorted(mined.lineups[0].units) == ["Imp", "Ogre"]


def test_a_fight_that_hits_a_limit_is_no_tie(command):
    Path("units.csv").write_text("name,attack,health\nKeep,3,4000\nHut,1,3500\nFly,1,1\n")
    printed = command.json("fight Keep Hut --units units.csv --fights 50 --log")
    assert (printed["limit"], printed["tie"]) == (1, 0)
    assert "limit" in printed["log"][-1]
    assert evo.fight("Fly", "Fly", units="units.csv", fights=50).odds[:3] == (0, 1, 0)


def test_few_fights_earn_no_firm_verdict(no_charts):
    first, second, *_ = evo.mine(size=4, fights=50_000).report.findings
    assert first.startswith("The best lineup may be")
    assert "not shown to be an equilibrium" in second
