from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.stepping import Agent, Episode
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


def test_hidden_information_does_not_change_the_observation():
    definition, rng = tasks.load("combat"), np.random.default_rng(0)
    arena, fighters = definition.arena, definition.arena.tables.fighters
    watcher, checked = Agent(arena, definition.players["random"]), 0

    def seen(record):
        views = []
        for record["decision"] in (SWITCH, MOVE):
            watcher.choose(record)
            views.append(watcher.seen.copy())
        return np.concatenate(views)

    for seed in range(12):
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
    assert checked > 200  # What is in the open does change it.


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
        settings = { validation_episodes = 10, test_episodes = 10, episodes = 1 }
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
    options = {"task": "combat", "options": {"roster": "roster.toml"}, "opponent": "random"}
    assert "could not move" in evo.watch("random", **options).path.read_text()


def test_it_passes_the_check(command):
    assert command.json("check combat")["passed"]
