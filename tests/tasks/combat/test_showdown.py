import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import evo
from evo.engine.checks.emulation import as_python
from evo.tasks.combat.damage import damage
from evo.tasks.combat.showdown import node
from evo.tasks.combat.showdown.roster import AILMENTS, STATS, WEATHERS, showdown_catalog

SHOWDOWN = {"task": "combat", "options": {"roster": "showdown"}}
# They change the damage, and docs/combat.md lists them as left out.
OTHER_TRAITS = {"hustle", "slowstart", "flowergift", "forecast", "imposter", "trace", "illusion"}
OTHER_TRAITS |= {"airlock", "cloudnine", "quickfeet"}
OTHER_MOVES = {"counter", "mirrorcoat", "metalburst", "payback", "weatherball", "solarbeam"}
OTHER_MOVES |= {"naturepower"}  # It calls another move, which this harness does not follow.


@pytest.fixture
def catalog():
    try:
        node.node_command(Path())
    except evo.InputError as error:
        pytest.skip(str(error))
    return showdown_catalog()


def sampled_cases(catalog, count):
    rng, roster = np.random.default_rng(0), catalog.roster
    species, traits, moves = (
        {number: name for name, number in own.items()}
        for own in (catalog.species, catalog.traits, catalog.moves)
    )
    while count:
        pair = rng.choice(catalog.tables.fighters, 2)
        move = moves.get(rng.choice(pair[0]["moves"]))
        is_covered = not OTHER_TRAITS & {traits[number] for number in pair["ability"]}
        if not (move and roster.moves[move].kind and is_covered) or move in OTHER_MOVES:
            continue
        described = []
        for fighter in pair:
            status = str(rng.choice(["", "", "", "brn", "par", "psn", "tox"]))
            fighter["status"], fighter["acted"] = AILMENTS.get(status, 0), True
            fighter["boosts"][1:6] = rng.integers(-6, 7, 5) * (rng.random(5) < 0.3)
            fighter["health"] = rng.choice([fighter["health"], 1 + rng.integers(fighter["health"])])
            described.append(
                {
                    "species": species[fighter["species"]],
                    "ability": traits[fighter["ability"]],
                    "item": traits.get(fighter["item"], ""),
                    "status": status,
                    "stats": dict(zip(STATS, fighter["stats"].tolist(), strict=False)),
                    "boosts": dict(list(zip(STATS, fighter["boosts"].tolist(), strict=True))[1:]),
                    **{name: int(fighter[name]) for name in ("level", "health")},
                }
            )
        has_armor = described[1]["ability"] in ("battlearmor", "shellarmor")
        critical, weather = rng.random() < 0.2 and not has_armor, str(rng.choice(["", *WEATHERS]))
        yield pair, {"fighters": described, "move": move, "weather": weather, "critical": critical}
        count -= 1


def test_damage_ranges_equal_showdowns(catalog):
    pairs, cases = zip(*sampled_cases(catalog, 600), strict=True)
    command = node.node_command(Path(__file__).with_name("damage.cjs"))
    theirs = json.loads(subprocess.check_output(command, input=json.dumps(cases), text=True))
    dex, wrong = as_python(catalog.tables.dexes[0]), []
    for pair, case, expected in zip(pairs, cases, theirs, strict=True):
        strike = (*map(as_python, pair), dex.moves[catalog.moves[case["move"]]])
        weather = WEATHERS[case["weather"]]
        ours = [damage(dex, *strike, weather, roll, case["critical"]) for roll in range(85, 101)]
        wrong += [(case, ours, expected)] * (ours != expected)
    assert not wrong
    assert np.mean([any(rolls) for rolls in theirs]) > 0.85


@pytest.mark.parametrize(
    ("player", "opponent", "on_showdown"),
    [
        ("max-power", "random", 0.920),
        ("max-power", "heuristic", 0.138),
        ("heuristic", "random", 0.983),
        ("heuristic", "max-power", 0.863),
        ("max-damage", "random", 0.985),
        ("max-damage", "max-power", 0.785),
        ("max-damage", "heuristic", 0.350),
    ],
)
def test_scripts_win_as_often_as_on_showdown(catalog, player, opponent, on_showdown):
    played = evo.evaluate(player, opponent=opponent, episodes=5000, **SHOWDOWN)
    assert played.metrics["win_rate"] == pytest.approx(on_showdown, abs=0.05)


@pytest.fixture
def bridges(catalog, monkeypatch):
    """The Node processes that the test starts."""
    pytest.importorskip("poke_env")
    started, start = [], node.Bridge.__init__
    monkeypatch.setattr(node.Bridge, "__init__", lambda self: start(self) or started.append(self))
    yield started
    assert started
    assert all(bridge.process.poll() is not None for bridge in started)


def test_a_policy_from_the_invented_roster_wins_real_battles(bridges, command, no_charts):
    run = command.json("evolve --task combat --steps 5000000 --tune validation_episodes=500")["run"]
    line = f"evaluate {run} --real --opponent max-power --jobs 1 --episodes"
    played = command.json(line, 40)
    assert played["win_rate"] > 0.7
    assert played["timed_out"] == 0
    assert command.json(line, 10)["scores"] == played["scores"][:10]


def test_the_duelist_wins_real_battles(bridges):
    played = evo.evaluate("duelist", real=True, episodes=20, jobs=1, **SHOWDOWN)
    assert played.metrics["win_rate"] > 0.6


@pytest.mark.every_game
def test_a_policy_on_plain_observations_wins_real_battles(bridges, command, no_charts):
    line = "evolve --task combat --set observations=plain --steps 10000000"
    run = command.json(line, "--tune", "validation_episodes=500")["run"]
    played = command.json(f"evaluate {run} --real --opponent max-power --jobs 1 --episodes 40")
    assert played["win_rate"] > 0.7


def test_a_battle_that_takes_too_long_is_not_won_and_the_next_goes_on(bridges, monkeypatch):
    from evo.tasks.combat.showdown import arena

    monkeypatch.setattr(arena, "SECONDS_A_BATTLE", 0)
    played = evo.evaluate("heuristic", opponent="random", real=True, episodes=2, **SHOWDOWN)
    assert played.metrics == {"win_rate": 0, "timed_out": 1}


def test_without_showdown_the_remedy_is_named(command, monkeypatch, tmp_path):
    pytest.importorskip("poke_env")
    monkeypatch.setattr(node, "cache_folder", lambda: tmp_path)
    monkeypatch.delenv("NODE_PATH", raising=False)
    assert "evo setup showdown" in command.refusal("evaluate heuristic --task combat --real")
    monkeypatch.setenv("PATH", "")
    assert "Install Node.js" in command.refusal("evaluate heuristic --task combat --real")
    assert command.json("evaluate heuristic --task combat --opponent random")["win_rate"] > 0.9
    assert "Drop --real" in command.refusal("evaluate paper-net --real")
