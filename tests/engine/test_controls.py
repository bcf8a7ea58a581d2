"""Continuous actions, buttons, memory and simultaneous moves, against play by hand."""

from dataclasses import replace

import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.scores import Context
from evo.arenas.stepping import Episode
from evo.parallel.workers import Workers
from evo.problems.families import Architecture

ACTIONS = {"push": evo.Range(-0.3, 0.1), "boost": evo.Button()}
SEEDS = np.arange(70)


def reset(state, tables):
    state.x = 4 * evo.uniform(state) - 1


def observe(state, tables, out):
    out[0] = state.x


def step(state, tables, action):
    if not -0.3 <= np.float64(action[0]) <= 0.1 or action[1] not in (0, 1):
        raise ValueError("out of range")
    state.x += action[0] * (1 + action[1])
    state.score -= abs(state.x)
    return abs(state.x) > 3.5


def steer(state, tables, index, action):
    action[0] = -state.x


SLIDE = evo.Game(
    name="slide",
    fields={"x": np.float32},
    observations={"x": evo.Scale()},
    actions=ACTIONS,
    max_steps=12,
    reset=reset,
    observe=observe,
    step=step,
    scripts=("homing",),
    script=steer,
)


class Cue:
    """The first observation says which action the last step pays for."""

    observations, actions = ("cue",), ("left", "right")

    def reset(self, seed):
        self.age, self.side = 0, seed % 2
        return [2 * self.side - 1]

    def step(self, action):
        self.age += 1
        return [0], float(self.age == 4 and action == self.side), self.age == 4


def drawn(definition, count, **architecture):
    task, rng = definition.task(Architecture(**architecture)), np.random.default_rng(0)
    return task, np.array([task.space.sample(rng) for _ in range(count)])


def by_hand(arena, policy, seed, opponents=()):
    episode = Episode(arena, seed, opponents)
    policy.reset()
    while not (episode.over or episode.out_of_time):
        episode.step(policy.act(episode.seen))
    return episode.score


@pytest.mark.parametrize(
    "architecture",
    [{}, {"memory": 3, "hidden": ()}, {"memory": 70, "hidden": (5,)}, {"family": "tree"}],
)
def test_lanes_single_episodes_and_act_agree(architecture):
    definition = tasks.load(SLIDE)
    arena, (task, candidates) = definition.arena, drawn(definition, 3, **architecture)
    in_lanes = task.evaluate(candidates, SEEDS, Context(), Workers(2)).values
    for candidate, scores in zip(candidates, in_lanes, strict=True):
        policy = task.policy(candidate)
        for seed in (0, 37, 69):
            assert arena.trajectory(policy, seed, Context()).score == scores[seed]
            assert by_hand(arena, policy, seed) == pytest.approx(scores[seed], rel=1e-3)


def test_scripts_and_random_play_stay_within_the_ranges():
    definition = tasks.load(SLIDE)
    arena, decode = definition.arena, definition.arena.interface.controls.decode
    log = arena.record(definition.players["homing"], SEEDS, Context())
    assert decode(log.outputs)[:, 0] == pytest.approx(np.clip(-log.seen[:, 0], -0.3, 0.1), abs=1e-6)
    values = decode(arena.record(definition.players["random"], SEEDS, Context()).outputs)
    assert values.mean(axis=0) == pytest.approx([-0.1, 0.5], abs=0.05)


def test_a_tree_is_distilled_from_a_continuous_script():
    run = evo.baseline(SLIDE, distill="homing", epochs=1, chains=1)
    assert run.test.mean > 1.2 * evo.evaluate("homing", task=SLIDE).summary.mean


@pytest.mark.parametrize("wrong", [(0, 1), evo.Range(1, 1), evo.Range(0, np.inf), evo.Button])
def test_a_faulty_control_is_named(wrong):
    with pytest.raises(evo.InputError, match="'push'"):
        tasks.load(replace(SLIDE, actions={"push": wrong}))


def test_a_plain_game_gets_its_controls_as_an_array():
    class Aim:
        observations, actions = ("goal",), {"x": evo.Range(2, 5), "fire": evo.Button()}

        def reset(self, seed):
            return [1]

        def step(self, action):
            assert action.dtype == np.float32
            return [1], action[1] - abs(action[0] - 3), True

    assert evo.evolve(Aim, epochs=40, jobs=1).test.mean > 0.95


def test_memory_carries_a_cue_and_reset_clears_it():
    policy = evo.evolve(Cue, memory=2, target=1, episodes=2, epochs=200, jobs=1).policy
    for side in (0, 1, 1, 0):
        policy.reset()
        assert [policy.act([cue]) for cue in (2 * side - 1, 0, 0, 0)][-1] == side
    assert evo.evolve(Cue, epochs=5, jobs=1).test.mean == 0.5


def begin(state, tables):
    state.last[:] = -1


def look(state, tables, out):
    for shape in range(3):
        out[shape] = state.last[1 - state.seat] == shape


def show(state, tables, shapes):
    for seat in range(2):
        state.score[seat] += (shapes[seat] - shapes[1 - seat] + 1) % 3 - 1
        state.last[seat] = shapes[seat]
    return False


def cycle(state, tables, index):
    return (state.last[state.seat] + 1) % 3


HANDS = evo.Game(
    name="hands",
    fields={"last": (np.int32, 2)},
    observations=dict.fromkeys(("saw_rock", "saw_paper", "saw_scissors"), evo.Scale()),
    actions=("rock", "paper", "scissors"),
    seats=2,
    simultaneous=True,
    max_steps=10,
    reset=begin,
    observe=look,
    step=show,
    scripts=("cycle",),
    script=cycle,
)


def test_simultaneous_moves_are_hidden_from_the_other_seat():
    run = evo.evolve(HANDS, "cmaes", opponent="cycle", epochs=60, episodes=2, validation_episodes=2)
    assert run.test.mean == 10
    against_random = evo.evaluate(run.policy, task=HANDS, opponent="random", episodes=4000)
    assert abs(against_random.summary.mean) < 2 * against_random.summary.margin


def test_each_seat_has_its_own_memory():
    definition = tasks.load(HANDS)
    task, candidates = drawn(definition, 6, memory=4, hidden=(), activation="relu")
    *policies, rival = map(task.policy, 3 * candidates)
    for policy in policies:
        engine = definition.arena.score(policy, SEEDS[:2], Context(opponents=(rival,)), Workers(1))
        policy.reset(), rival.reset()
        score, last = 0, (-1, -1)
        for _ in range(10):
            last = policy.act(np.arange(3) == last[1]), rival.act(np.arange(3) == last[0])
            score += (last[0] - last[1] + 1) % 3 - 1
        assert engine.values[0].tolist() == [score, score]


def test_self_play_without_luck_is_varied_and_judged_by_others():
    run = evo.evolve(HANDS, opponent="self", epochs=20, episodes=8, validation_episodes=64)
    assert run.result.opening == 7
    assert list(run.result.against) == [
        "cycle",
        "cycle, with varied openings",
        "random",
        "past selves",
    ]
    assert run.result.opponents == ("cycle", "random")
    as_it_is = evo.evaluate(run.policy, task=HANDS, opponent="cycle").summary.mean
    assert run.result.against["cycle"].score == as_it_is


def test_a_third_player_does_not_multiply_the_games_of_a_pair():
    definition = tasks.load(HANDS)
    task, candidates = drawn(definition, 1)
    players = [task.policy(candidates[0]), "cycle", "random"]
    pairs = evo.compare(*players, task=HANDS, opponent="cycle").pairs
    assert {pair.n for pair in pairs} == {2}


def test_an_episode_may_end_without_a_legal_move():
    def last_move(state, tables, action):
        state.x = 99
        return True

    def forbid(state, tables, legal):
        legal[0] = state.x < 99

    game = replace(
        SLIDE, actions=("go",), step=last_move, forbid=forbid, scripts=(), script=evo.Game.script
    )
    episode = Episode(tasks.load(game).arena, 0)
    episode.step(0)
    assert episode.over


def test_a_script_that_returns_its_controls_is_refused():
    def returning(state, tables, index, action):
        return 0.1

    with pytest.raises(evo.InputError, match="returning must write its values to action"):
        evo.evaluate("homing", task=replace(SLIDE, script=returning))


def test_a_variant_of_a_game_may_see_and_do_other_things():
    variant = replace(SLIDE, observations={"y": evo.Scale()}, actions={"pull": evo.Button()})
    assert variant.decisions == {"act": evo.Decision(("y",), ("pull",))}


def test_luck_is_found_however_the_rules_reach_it():
    from evo import below

    @evo.compiled
    def roll(state):
        return below(state, 6)

    def by_helper(state, tables):
        state.x = roll(state)

    def by_seed(state, tables):
        state.x = state.seed % 3

    def by_key(state, tables):
        state.x = state["seed"] % 3

    def fixed(state, tables):
        state.x = 1

    starts = (reset, by_helper, by_seed, by_key, fixed)
    noisy = [tasks.load(replace(SLIDE, reset=start)).noisy for start in starts]
    assert noisy == [True, True, True, True, False]
