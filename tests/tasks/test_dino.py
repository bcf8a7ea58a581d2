import json
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy import stats

import evo
from evo import tasks
from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.game import compiled
from evo.parallel.workers import Workers
from evo.policies.trees import Split, tree_from
from evo.problems.families import Architecture, NetworkTask
from evo.tasks.dino import GAME, observations, players, rules

DATA = Path(__file__).parents[1] / "data"
TRACES = json.loads((DATA / "dino-traces.json").read_text())["traces"]
SCORES = json.loads((DATA / "dino-scores.json").read_text())["policies"]
LETTERS = {"D": rules.DOWN, "U": rules.UP, "N": rules.NONE}


def always(action):
    tree, parameters = tree_from(action, ("speed",), rules.ACTIONS)
    return CompiledArena(GAME).policy({"act": tree}, parameters)


POLICIES = {
    "always_duck": always("down"),
    "always_jump": always("up"),
    "always_none": always("none"),
    "tree_default": players.threshold_tree([(15, 250), (18, 350), (20, 450), (1000, 550)]),
    "tree_paper": players.PLAYERS["paper-tree"],
    "net_final": players.PLAYERS["paper-net"],
    "net_3000": players.paper_network(
        [
            *(-318.96541139, -166.16543242, 243.60032247, 322.07072038),
            *(2606.21566746, 1314.45255703, -678.27825774, 757.5212445),
        ]
    ),
}


def by_frame(runs):
    return [value for value, count in runs for _ in range(count)]


def course(trace):
    """[frame, (width, height, y)], with zeros where nothing spawns."""
    spawns = np.zeros((trace["death_frame"] + 1, 3), np.float32)
    for frame, _, _, *obstacle in trace["spawns"]:
        spawns[frame - 1] = obstacle
    return spawns


@compiled
def step_on_course(state, tables, action):
    spawns, frame = tables[0], min(int(state.score * 4), len(tables[0]) - 1)
    if spawns[frame, 0]:
        rules.spawn(state, spawns[frame, 0], spawns[frame, 1], spawns[frame, 2])
    return rules.advance(state, action)


@numba.njit
def replay(spawns, actions, states, seen):
    state, deaths = states[0], []
    rules.reset(state, ())
    for frame, action in enumerate(actions):
        observations.observe(state, (), seen[frame])
        deaths.append(step_on_course(state, (spawns,), action))
        states[frame + 1] = state
    return deaths


@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: trace["id"])
def test_traces_replay_frame_for_frame(trace):
    actions = np.array([LETTERS[letter] for letter in by_frame(trace["actions"])], np.int32)
    states = np.zeros(len(actions) + 1, GAME.state_dtype)
    seen = np.zeros((len(actions), len(GAME.observations)), np.float32)
    deaths = replay(course(trace), actions, states, seen)
    assert deaths.index(True) + 1 == trace["death_frame"]
    assert states["score"][-1] == trace["score"]
    assert states["y"][1:].tolist() == by_frame(trace["dino_y"])
    assert ["TL"[low] for low in states["low"][1:]] == by_frame(trace["dino_box"])
    columns = [list(GAME.observations).index(name) for name in observations.ORIGINAL]
    for frame, distance, height, speed, _, next_distance, next_height, _ in trace["observations"]:
        expected = [distance, height, next_distance, next_height, speed]
        assert seen[frame - 1, columns].tolist() == expected


@pytest.mark.parametrize(
    "trace", [t for t in TRACES if t["policy"] in POLICIES], ids=lambda trace: trace["id"]
)
def test_traces_are_played_alike_by_the_training_engine(trace):
    arena = CompiledArena(replace(GAME, step=step_on_course, tables=(course(trace),)))
    played = arena.score(POLICIES[trace["policy"]], np.arange(1), Context(), Workers(1))
    assert (played.values.item(), played.steps) == (trace["score"], trace["death_frame"])


@pytest.mark.parametrize("name", SCORES)
def test_score_distributions_agree_with_the_original(name):
    ours = CompiledArena(GAME).score(POLICIES[name], np.arange(3000), Context(), Workers(2))
    theirs = SCORES[name]["scores"]
    assert stats.ks_2samp(ours.values[0], theirs).pvalue > 0.002
    assert stats.ttest_ind(ours.values[0], theirs).pvalue > 0.002


def test_spawn_chances_are_those_of_the_rules():
    @numba.njit
    def attempts(states):
        for index in range(len(states)):
            states[index].seed = index
            rules.reset(states[index], ())
            rules.step(states[index], (), rules.NONE)

    states = np.zeros(200_000, GAME.state_dtype)
    attempts(states)
    sprites = np.column_stack([states[field][:, 0] for field in ("top", "width", "bottom")])
    # Nothing, the high and middle birds, large cacti, and small cacti around the low bird.
    shares = np.array([10, 0.5, 1, 2, 2, 2, 3, 3, 0.5, 3]) / 27
    counts = np.unique(sprites, axis=0, return_counts=True)[1]
    assert stats.chisquare(counts, shares * len(states)).pvalue > 0.001
    assert stats.chisquare(np.bincount(states["mark"].astype(int))).pvalue > 0.001
    assert states["mark"].max() == 670


def test_a_score_is_independent_of_its_batch():
    task = NetworkTask(CompiledArena(GAME), Architecture(hidden=(3,)))
    rng = np.random.default_rng(0)
    candidates, seeds = np.array([task.space.sample(rng) for _ in range(40)]), np.arange(7)
    together = task.evaluate(candidates, seeds, Context(), Workers(2)).values
    for row, column in zip(rng.integers(40, size=20), rng.integers(7, size=20), strict=True):
        alone = task.evaluate(candidates[[row]], seeds[[column]], Context(), Workers(1))
        assert alone.values.item() == together[row, column]


def test_plain_observations_are_what_is_on_the_screen():
    arena = tasks.load("dino", {"observations": "plain"}).arena
    tree, parameters = tree_from(Split("gap", 220, "up", "none"), ("gap",), rules.ACTIONS)
    played = arena.trajectory(arena.policy({"act": tree}, parameters), 3, Context())
    assert len(played.states) > 200
    for state, seen in zip(played.states, played.decision_log.seen, strict=False):
        boxes = zip(state["x"] - 90, state["width"], 383 - state["top"], strict=True)
        ahead = sorted(box for box in boxes if box[0] + box[1] > 0) + [(1010, 0, 0)] * 2
        assert seen[:8].tolist() == [*ahead[0], *ahead[1], state["speed"], 330 - state["y"]]


def test_players_of_different_observations_meet_the_same_games(no_charts):
    run = evo.evolve("dino", options={"observations": "plain"}, epochs=2, chains=1)
    assert evo.compare(run, "paper-net", episodes=30).pairs[0].winner == "paper-net"
