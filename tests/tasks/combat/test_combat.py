import re
import zlib
from math import log2
from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.stepping import Agent, Episode
from evo.engine.checks.emulation import as_python
from evo.policies.parts import Input, Network
from evo.tasks.combat import duelist, plain
from evo.tasks.combat.state import FIRST_MOVE, MOVE, STAY, SWITCH
from evo.tasks.combat.tables import ABILITY_SHOWN, ITEM_SHOWN
from evo.tasks.combat.terms import Ailment, Stat

SPECIES = """
[species.{name}]
types = ["{type}"]
base = [100, 100, 100, 100, 100, {speed}]
level = 100
builds = [{{ moves = {moves}, items = {items} }}]
"""
HEALTH = 362  # of such a species


def duel(first, second, items=((), ())):
    """Seat 0 has the moves `first` and is faster. Returns its episode, and the two sides."""
    Path("roster.toml").write_text(
        "".join(
            SPECIES.format(name=name, type="spark", speed=speed, moves=moves, items=list(own))
            for names, speed, moves, own in zip(
                ("abcdef", "uvwxyz"), (100, 50), (first, second), items, strict=True
            )
            for name in names
        )
    )
    definition = tasks.load("combat", {"roster": "roster.toml"})
    episode = Episode(definition.arena, 0, [definition.players["max-power"]])
    sides = episode.record["sides"][0]
    sides["team"] = definition.arena.tables.fighters.reshape(2, 6)
    return episode, *sides["team"][:, 0]


def use(episode, *slots):
    for slot in slots:
        episode.step(STAY)
        episode.step(FIRST_MOVE + slot)


def test_fixed_damage_recovery_and_rations():
    episode, own, _ = duel(["hone", "mend"], ["toll"], (["rations"], ()))
    use(episode, 0, 0)
    assert own["health"] == HEALTH - 2 * (100 - HEALTH // 16)
    assert own["boosts"][Stat.ATTACK] == 4
    use(episode, 1)
    assert own["health"] == HEALTH - 100 + HEALTH // 16


def test_a_switch_ends_boosts_and_the_newcomer_takes_the_hit():
    episode, _, _ = duel(["hone"], ["toll"])
    use(episode, 0)
    episode.step(3)
    team = episode.record["sides"][0, 0]["team"]
    assert team["health"].tolist() == [262, 362, 362, 262, 362, 362]
    assert not team["boosts"].any()


def test_toxic_grows_and_a_substitute_takes_the_hit():
    episode, own, foe = duel(["decoy", "hone"], ["toll"])
    foe["status"] = Ailment.TOXIC
    use(episode, 0)
    assert (own["health"], own["substitute"]) == (HEALTH - HEALTH // 4, 0)
    use(episode, 1, 1)
    assert foe["health"] == HEALTH - 6 * (HEALTH // 16)


def test_priority_beats_speed_and_the_fainted_are_replaced():
    episode, own, foe = duel(["toll"], ["dart"])
    own["health"] = foe["health"] = 1
    use(episode, 0)
    assert (own["health"], foe["health"]) == (0, 1)
    assert episode.legal.tolist() == [False] + [True] * 5 + [False] * 4


def test_a_choice_item_locks_the_move_and_protection_blocks():
    episode, own, _ = duel(["parry", "toll"], ["toll"], (["spurs"], ()))
    use(episode, 0)
    episode.step(STAY)
    assert own["health"] == HEALTH
    assert np.flatnonzero(episode.legal).tolist() == [FIRST_MOVE]


def test_a_pivot_switches_in_mid_turn_onto_spikes():
    episode, _, _ = duel(["flit"], ["caltrops"])
    use(episode, 0)
    assert not episode.legal[STAY]
    episode.step(1)
    episode.step(2)
    assert episode.record["sides"][0, 0]["team"][0]["health"] == HEALTH - HEALTH // 8


def seen_plainly(record, tables):
    """By the rules as Python, which spares compiling a second game."""
    out = np.zeros(len(plain.OBSERVATIONS), np.float32)
    plain.observe(as_python(record[0]), as_python(tables), out)
    return out


@pytest.mark.parametrize(("is_plain", "games"), [(False, 12), (True, 2)])
def test_hidden_information_does_not_change_the_observation(is_plain, games):
    definition, rng = tasks.load("combat"), np.random.default_rng(0)
    arena, fighters = definition.arena, definition.arena.tables.fighters
    watcher, checked = Agent(arena, definition.players["random"]), 0

    def seen(record):
        views = []
        for record["decision"] in (SWITCH, MOVE):
            watcher.choose(record)
            views.append(seen_plainly(record, arena.tables) if is_plain else watcher.seen.copy())
        return np.concatenate(views)

    for seed in range(games):
        episode = Episode(arena, seed, [definition.players["random"]])
        while not episode.over:
            changed = episode.record.copy()
            other = changed["sides"][0, 1 - episode.seat]
            foe, stranger = other["team"][0], rng.choice(fighters)
            bench = rng.choice(fighters, 5)
            bench["status"] = other["team"]["status"][1:]  # Only those seen can have one.
            other["team"][1:], other["choice"] = bench, rng.integers(10)
            hidden = foe["shown"] >> np.arange(4) & 1 == 0
            foe["moves"][hidden], foe["stats"][1:] = (
                stranger["moves"][hidden],
                stranger["stats"][1:],
            )
            foe["uses"], foe["sleep"], foe["locked"] = 1, rng.integers(1, 4), rng.integers(5)
            for trait, bit in (("ability", ABILITY_SHOWN), ("item", ITEM_SHOWN)):
                foe[trait] = foe[trait] if foe["shown"] & bit else stranger[trait]
            changed["seed"] += 1
            assert np.array_equal(seen(changed), seen(episode.record.copy()))
            foe["boosts"][1:5] = 3 - foe["boosts"][1:5] // 2
            checked += not np.array_equal(seen(changed), seen(episode.record.copy()))
            episode.step(watcher.choose(episode.record))
    assert checked > 17 * games  # What is in the open does change it.


def test_plain_observations_are_the_entries_of_the_tables():
    episode, own, foe = duel(["arc", "scree", "hone", "mend"], ["tremor"])
    use(episode, 2)
    own["health"], foe["health"], foe["boosts"][Stat.DEFENSE] = 0.75 * HEALTH + 1, HEALTH // 2, -1
    stat, mine = 257, own["health"] / HEALTH  # Stone beats spark, which resists itself.
    member = {"log_multiplier": 1, "log_power": log2(105 / 80), "weakness": -1, "faster": 1}
    expected = {
        SWITCH: {f"switch_5_{name}": value for name, value in member.items()}
        | {"stay_stays": 1, "stay_boosts": 2, "stay_health": mine, "switch_1_health": 1}
        | {"stay_shown_weakness": 1, "stay_attack": log2(2 * stat / 200), "foe_health": 0.5},
        MOVE: {"move_1_log_power": log2(95 / 80), "move_1_log_multiplier": -1, "health": mine}
        | {"move_1_same_type": 1, "move_1_paralysis": 0.1, "move_1_attack": log2(stat / 200)}
        | {"move_2_miss": 0.2, "move_2_foe_defense": log2(stat * 2 // 3 / 200), "move_2_status": 0}
        | {"move_2_user_boosts": 0, "move_3_user_boosts": 2, "move_3_attack_stages": 2}
        | {"move_3_foe_points": log2(181 / 200), "move_4_heal": 1 - mine, "move_4_status": 1}
        | {"move_4_user_full_health": log2(HEALTH / 200), "foe_boosts": -1},
    }
    for episode.record["decision"], values in expected.items():
        seen = dict(
            zip(plain.OBSERVATIONS, seen_plainly(episode.record, episode.tables), strict=True)
        )
        assert {name: seen[name] for name in values} == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize("observations", ["designed", "naive", "plain"])
def test_each_observation_has_a_meaning_of_its_own(observations):
    arena = tasks.load("combat", {"observations": observations}).arena
    for name in arena.interface.observations:
        key = re.sub(r"^(stay|switch_\d)_", "*_", re.sub(r"^move_\d", "move_*", name))
        assert arena.meaning_key(name) == key


def test_the_default_vector_stays_and_its_policies_are_refused_plain_observations():
    names = tasks.load("combat").arena.interface.observations
    assert (len(names), zlib.crc32(" ".join(names).encode())) == (215, 2551594758)
    for observations in ("designed", "naive"):
        for decision in tasks.load(
            "combat", {"observations": observations}
        ).arena.decisions.values():
            assert not set(decision.observations) <= set(plain.OBSERVATIONS)


def test_the_duelist_plays_like_a_network_with_its_weights():
    arena, parts, parameters = tasks.load("combat").arena, {}, []
    for name, weights in (("switch", duelist.SWITCH_WEIGHTS), ("move", duelist.MOVE_WEIGHTS)):
        actions = arena.decisions[name].actions
        inputs = [Input(name=f"{action}_{own}") for action in actions for own in weights]
        parts[name] = Network(inputs=inputs, actions=actions, shared=True, bias=False)
        parameters += weights.values()
    script, network = (
        evo.evaluate(player, task="combat", episodes=2000).scores
        for player in ("duelist", arena.policy(parts, parameters))
    )
    assert script.mean() > 0.8
    assert np.mean(script == network) > 0.99  # Rounding can tip a choice.


def test_the_seats_are_fair_and_the_scripts_keep_their_order():
    def rate(player, opponent):
        return evo.evaluate(player, task="combat", opponent=opponent, episodes=20_000).scores

    assert rate("heuristic", "heuristic").reshape(-1, 2).mean(0) == pytest.approx(0.5, abs=0.02)
    for better, worse in (("max-power", "random"), ("max-damage", "max-power")):
        assert rate(better, worse).mean() > 0.7
    assert rate("heuristic", "max-damage").mean() > 0.55


def test_the_gymnasium_view_plays_against_a_script():
    gymnasium = pytest.importorskip("gymnasium")
    env = gymnasium.make("evo.tasks.gym_view:evo/combat-v1", opponent="random", score="slides")
    (_, info), total, is_over = env.reset(seed=1), 0, False
    while not is_over:
        _, reward, is_over, _, info = env.step(info["action_mask"].argmax())
        total += reward
    sides = env.unwrapped.episode.record["sides"][0, ::-1]  # An odd seed takes the second seat.
    shares = (sides["team"]["health"] / sides["team"]["stats"][..., 0]).sum(1)
    worth = shares + 2 * sides["left"] + 30 * (sides["left"] > 0)
    assert total == pytest.approx(worth[0] - worth[1], abs=1e-3)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("toll", "tol"), "Unknown move in a: 'tol'. Did you mean 'toll'?"),
        (("level = 100", "level = 500"), "species.a.level"),
        (("[species.a]", '[moves.x]\ntype = "plain"\neffect = "nap"\n[species.a]'), "effect 'nap'"),
        (("[species.a]", "[species.a"), "not valid TOML"),
    ],
)
def test_a_faulty_roster_is_explained(command, edit, message):
    duel(["toll"], ["toll"])
    Path("roster.toml").write_text(Path("roster.toml").read_text().replace(*edit))
    assert message in command.refusal("evaluate heuristic --task combat --set roster=roster.toml")


def test_a_study_tests_each_run_against_each_opponent(command, no_charts):
    Path("study.toml").write_text(
        """
        tasks = [{ name = "combat", options = { observations = "naive" } }]
        seeds = 2
        budget = { epochs = 1 }
        settings = { validation_episodes = 10, test_episodes = 10, episodes = 1, chains = 1 }
        methods = ["es", "anneal"]
        matches = { opponents = ["random", "heuristic"], episodes = 100 }
        """
    )
    table = evo.study("study.toml", out="out", jobs=1).report.tables[0]
    runs = sorted(Path("out/runs").glob("*/1-es/*"))
    rates = [
        evo.evaluate(run, opponent="random", episodes=100, seed=seed).metrics["win_rate"]
        for seed, run in enumerate(runs, 1)
    ]
    assert table.rows[0][1].startswith(f"{np.mean(rates):.3f}")


def test_a_sleeper_with_an_empty_slot_can_be_watched():
    duel(["doze", "mumble"], ["doze", "mumble", "dart"])
    game = tasks.load("combat", {"roster": "roster.toml"})
    player = game.players["random"]
    clip = game.renderer.render(game.arena, player, 0, game.against([player]).context)
    assert "could not move" in str(clip.story)


def test_it_passes_the_check(command):
    assert command.json("check combat")["passed"]
