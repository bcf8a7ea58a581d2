"""The plain observations. The rules run as Python here, so that they need not be compiled again."""

import numpy as np
import pytest

import evo
from evo import tasks
from evo.engine.checks.emulation import as_python
from evo.tasks.battler.game import GAME, PLAIN_GAME, rules
from evo.tasks.battler.game.catalog import FRONT, TRAITS
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.training.configuring import configure

PLAIN = {"observations": "plain"}


@pytest.fixture(scope="module")
def definition():
    return tasks.load("battler", PLAIN)


@pytest.fixture
def state(definition):
    """The first player has three units and three offers. One rival is left, and one is out."""

    def fill(row, *names):
        row[: len(names)] = [UnitTable(None).roster.find(name) for name in names]

    state = as_python(np.zeros(1, GAME.state_dtype)[0])
    with np.errstate(over="ignore"):
        rules.reset(state, as_python(definition.arena.tables))
    player, rival, *fallen = state.players[: rules.SEATS]
    fill(player.field, "Hill Giant", "Marsh Adder", "Thorn Piglet")
    fill(player.shop, "Marsh Adder", "Hive Queen", "Night Fencer")
    fill(rival.shown, "Elder Mammoth")
    fill(fallen[0].shown, "Bandit King")
    player.units, rival.health, state.alive = 3, 17, 2
    for gone in fallen:
        gone.placed = True
    return state


def observed(game, state, tables):
    out = np.full(len(game.observations), np.nan, np.float32)
    game.observe(state, as_python(tables), out)
    return dict(zip(game.observations, out.tolist(), strict=True))


def test_the_values_are_those_of_the_table(definition, state):
    def stats(attack, health):  # The Elder Mammoth's 10 and 13 are the highest.
        return attack / 10 + health / 13

    expected = {
        **{"round": 0, "gold": 3, "level": 1, "level_cost": 5, "health": 40, "units": 3},
        **{"alive": 2, "rival_health": 17, "rival_stats": 2, "field_stats": stats(12, 16)},
        **{"field_min_stats": stats(1, 3), "field_min_level": 1 / 6},
        **{"shop_max_stats": stats(8, 4), "shop_max_level": 1},
        **{"shop0.poison": 1, "shop0.kin": 2, "shop0.copies": 1, "shop0.place": -1},
        **{"shop1.summoned_stats": stats(9, 6), "shop1.on_death": 1, "shop2.shield": 1},
        **{"field0.attack": 0.9, "field1.kin": 1, "field1.copies": 0, "field2.buff": 1},
        **{"field3.health": 0, "shop6.id": 0},
    }
    seen = observed(PLAIN_GAME, state, definition.arena.tables)
    assert {name: seen[name] for name in expected} == pytest.approx(expected)
    assert np.isfinite(list(seen.values())).all()


def test_a_name_means_the_same_in_both_sets(definition, state):
    plain, designed = (observed(g, state, definition.arena.tables) for g in (PLAIN_GAME, GAME))
    assert all(plain[name] == designed[name] for name in plain.keys() & designed.keys())


def test_neither_verdicts_nor_hidden_things_bear_on_them(definition, state):
    tables = definition.arena.tables
    before, traits = observed(PLAIN_GAME, state, tables), tables.traits.copy()
    traits[:, [TRAITS.index("worth"), TRAITS.index("early_worth"), FRONT]] = np.nan
    state.seed, state.draws = 99, 99
    for rival in state.players[1:]:
        rival.shop[:], rival.field[:3], rival.gold = 5, 7, 9
    assert observed(PLAIN_GAME, state, tables._replace(traits=traits)) == before


@pytest.mark.parametrize("method", [None, "baseline"])
def test_no_decision_is_left_to_a_script(definition, method):
    assert not configure(definition, method, {}).stages[0].architecture.fixed


@pytest.mark.parametrize("options", [{}, PLAIN])
def test_every_observation_is_defined(options):
    arena = tasks.load("battler", options).arena
    assert set(map(arena.meaning_key, arena.interface.observations)) == arena.meanings.keys()


@pytest.mark.every_game
@pytest.mark.usefixtures("no_charts")
def test_a_plain_policy_trains_and_acts_outside_the_game():
    sizes = {"epochs": 2, "chains": 1, "validation_episodes": 8, "test_episodes": 16}
    policy = evo.evolve("battler", options=PLAIN, **sizes).policy
    for name, decision in PLAIN_GAME.decisions.items():
        action = policy.act(np.zeros(len(PLAIN_GAME.observations)), decision=name)
        assert rules.ACTIONS[action] in decision.actions
