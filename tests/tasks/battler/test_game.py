from functools import cache
from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.scores import Context
from evo.engine.checks.emulation import as_python
from evo.parallel.workers import Workers
from evo.problems.families import Architecture
from evo.tasks.battler.game import GAME, mcts, observations, planning, rules, scripts
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.training import league

pytestmark = pytest.mark.usefixtures("no_charts")

COLUMNS = {name: index for index, name in enumerate(GAME.observations)}
TINY = {"epochs": 9, "population": 4, "episodes": 2, "validation_episodes": 8, "test_episodes": 16}


@cache
def battler(**options):
    return tasks.load("battler", options)


@cache
def tables_of(**options):
    return as_python(battler(**options).arena.tables)


def play(player, opponent, games, **options):
    definition = battler(**options)
    context = Context(opponents=(definition.players[opponent],))
    return definition.arena.score(definition.players[player], np.arange(games), context, Workers(2))


def new_game(seed=0, **options):
    """Run as plain Python, which checks every index."""
    state = as_python(np.zeros(1, GAME.state_dtype)[0])
    state.seed = seed
    with np.errstate(over="ignore"):
        rules.reset(state, tables_of(**options))
    return state


def act(state, *actions, **options):
    with np.errstate(over="ignore"):
        for action in actions:
            rules.step(state, tables_of(**options), rules.ACTIONS.index(action))


@pytest.mark.parametrize("merge", [False, True])
@pytest.mark.parametrize("player", scripts.SCRIPTS[:3])
def test_resources_and_fields_stay_in_bounds_and_games_end(player, merge):
    definition = battler(merge=merge)
    policy = definition.players[player]
    seen = definition.arena.record(policy, np.arange(100), Context(opponents=(policy,))).seen
    assert seen[:, COLUMNS["gold"]].min() >= 0
    assert set(seen[:, COLUMNS["units"]]) <= set(range(8))
    assert seen[:, COLUMNS["health"]].min() > 0
    assert set(seen[:, COLUMNS["level"]]) <= set(range(1, 7))
    units = seen[:, [COLUMNS[f"{slot}.id"] for slot in rules.FIELD_ACTIONS]]
    assert (units >= len(UnitTable(None).roster.units)).any() == merge
    placements = play(player, player, 2000, merge=merge).metrics["placement"].reshape(-1, 8)
    assert placements.min() >= 1
    assert placements.mean(axis=0) == pytest.approx(4.5, abs=0.55)
    assert placements.mean() == pytest.approx(4.5, abs=0.2)


def test_a_turn_by_hand():
    state = new_game()
    player = state.players[0]
    offered = player.shop[:3].tolist()
    assert (player.health, player.gold, player.offers, planning.level_cost(player)) == (40, 3, 3, 5)
    act(state, "buy", "shop1", "freeze")
    assert (player.gold, player.field[0]) == (0, offered[1])
    act(state, *["pass"] * 8)
    assert (player.gold, planning.level_cost(player)) == (4, 4)
    assert player.shop[:2].tolist() == [offered[0], offered[2]]
    # It met an empty field: its shop's level plus its unit's.
    assert sorted(player.health for player in state.players[:8]) == [38] + [40] * 7
    act(state, "level_up", "sell", "field0", "refresh")
    assert (player.gold, player.level, player.units, player.offers) == (0, 2, 0, 4)


def test_players_who_never_buy_tie_at_the_last_round():
    state = new_game()
    act(state, *["pass"] * 8 * rules.MOST_ROUNDS)
    assert (state.alive, set(state.placement), set(state.win_rate)) == (0, {4.5}, {0.5})


def test_hidden_things_are_not_observed():
    state, tables = new_game(), tables_of()
    before, after = np.zeros((2, len(COLUMNS)), np.float32)
    observations.observe(state, tables, before)
    state.seed, state.draws = 99, 99
    for rival in state.players[1:8]:
        rival.shop[:], rival.field[:3], rival.gold = 5, 7, 9
    observations.observe(state, tables, after)
    assert np.array_equal(before, after)


def test_the_scripts_rank_as_they_should():
    assert play("smart", "random", 400).metrics["win_rate"].mean() > 0.8
    assert play("greedy", "smart", 400).metrics["win_rate"].mean() > 0.9
    assert play("mcts", "greedy", 32).metrics["win_rate"].mean() > 0.65


def test_the_search_fights_only_what_living_rivals_showed_and_draws_its_own_shops(monkeypatch):
    class Players(list):
        def __setitem__(self, seat, source):  # It copies, as compiled code does.
            self[seat][:] = source

    def searched(draws):
        state, fights = new_game(), []

        def note(dice, tables, own, rival):
            fights.append((own[0], rival[0]))
            return 0

        monkeypatch.setattr(mcts.course, "play", note)
        monkeypatch.setattr(mcts, "stack", np.empty)
        vars(state)["players"] = Players(state.players)
        state.draws, state.players[0].gold = draws, 4
        for seat, rival in enumerate(state.players[1:8], 1):
            rival.shown[0], rival.field[0], rival.placed = seat, 20, seat > 2
        with np.errstate(over="ignore"):
            mcts.main_action(state, tables_of())
        assert state.draws == draws
        return fights

    assert searched(0) == searched(99)
    assert {rival for _, rival in searched(0)} == {1, 2}


def test_the_thesis_rewards_add_up():
    # Only the first player has a unit, which deals 2 damage in each round.
    state = new_game(score="thesis")
    act(state, "buy", "shop1", *["pass"] * 8 * rules.MOST_ROUNDS, score="thesis")
    health = np.array([player.health for player in state.players[:8]])
    damage = np.array([2 * rules.MOST_ROUNDS, *(health[1:] - 40)])
    assert (state.alive, damage.sum()) == (0, 0)
    by_place, ranked = np.array([10, 7.5, 5, 2.5, -2.5, -5, -7.5, -10]), np.sort(health)[::-1]
    shared = [by_place[ranked == own].mean() for own in health]
    assert list(state.score) == pytest.approx(shared + damage / 10, abs=1e-4)
    played = play("greedy", "smart", 50, score="thesis")
    assert (played.values[played.metrics["placement"] == 1] > 10).all()


def test_a_shared_scorer_picks_the_unit_that_it_rates_highest():
    definition, greedy = battler(), battler().players["greedy"]
    task = definition.task(
        Architecture(hidden=(), fixed=dict.fromkeys(("main", "sell", "swap"), greedy))
    )
    weights = np.zeros(task.space.size)
    weights[task.parts["buy"].observations.index("shop0.attack")] = 1
    decision_log = definition.arena.record(task.policy(weights), np.arange(5), definition.context)
    buying = decision_log.decisions == rules.BUYING
    attacks = decision_log.seen[buying][
        :, [COLUMNS[f"{slot}.attack"] for slot in rules.SHOP_ACTIONS]
    ]
    assert np.array_equal(decision_log.actions[buying], rules.FIRST_SHOP + attacks.argmax(axis=1))


def test_self_play_with_noise_resumes_exactly_and_rates_its_past(monkeypatch):
    def stop(epoch):
        if epoch.epoch == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("evo.training.runner.ELO_GAMES", 8)
    settings = {"opponent": "self", "noise": 1, "fixed": {"swap": ""}, **TINY}
    whole = evo.evolve("battler", jobs=2, **settings)
    assert {part.kind for part in whole.policy.parts.values()} == {"mlp"}
    assert whole.result.elo["greedy"] > whole.result.elo["snapshot 1"] == 0
    assert "Elo over the training" in whole.folder.report.read_text()
    monkeypatch.setattr("evo.training.runner.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        evo.evolve("battler", jobs=1, out="stopped", callbacks=[stop], **settings)
    resumed = evo.resume("stopped")
    assert (resumed.policy, resumed.result.elo) == (whole.policy, whole.result.elo)


def test_elo_of_known_odds():
    wins = np.array([[0, 1, 1], [10, 0, 1], [100, 10, 0]], float)
    assert league.bradley_terry(wins) == pytest.approx([0, 400, 800], abs=0.1)


def test_any_player_can_be_the_opponent(command):
    run = evo.baseline("battler", opponent="smart", chains=1, **TINY).path
    assert command.json("evaluate greedy --episodes 40 --opponent", run)["win_rate"] > 0.5
    assert "one seat" in command.refusal("evaluate paper-net --opponent paper-tree")


def test_it_takes_a_designers_units(command):
    Path("units.csv").write_text("name,attack,health,tier\nImp,1,1,1\nOgre,5,5,2\n")
    printed = command.json(
        "evaluate greedy --task battler --units units.csv --opponent random --episodes 40"
    )
    assert printed["win_rate"] > 0.8


def test_three_copies_merge_into_one_of_twice_the_stats():
    tables, player = tables_of(merge=True), new_game().players[0]
    player.field[:3], player.units, player.shop[0] = (4, 9, 4), 3, 4
    planning.apply(None, tables, player, planning.BUY, 0, 0)
    assert (player.units, player.field[:3].tolist()) == (2, [9, 4 + tables.merged, -1])
    assert tables.fights.kinds[4 + tables.merged].attack == 2 * tables.fights.kinds[4].attack


def test_it_passes_the_check(command):
    assert command.json("check battler")["passed"]
