"""The examples' rules, called as plain Python, beside independent versions and recorded games."""

import random
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import integrate, stats

import evo

ROOT = Path(__file__).parents[2]


@cache
def load(file):
    return SimpleNamespace(**runpy.run_path(str(ROOT / file)))


class Episode:
    def __init__(self, game, seed=0):
        fields = {name: game.state_dtype[name] for name in game.state_dtype.names}
        fields.setdefault("seat", np.int32)
        self.game, self.state = game, np.zeros(1, list(fields.items())).view(np.recarray)[0]
        self.state.seed = seed
        game.reset(self.state, game.tables)

    def observe(self):
        out = np.full(len(self.game.observations), np.nan, np.float32)
        self.game.observe(self.state, self.game.tables, out)
        return out

    def step(self, action):
        return self.game.step(self.state, self.game.tables, action)

    def read(self, names):
        return np.array([self.state[name] for name in names.split()], np.float64)


def swing(x, speed, angle, spin, action):
    s, c, force = np.sin(angle), np.cos(angle), 10 * action
    total, m, length, b, g = 1, 0.5, 0.6, 0.1, 9.82
    on_cart = -2 * m * length * spin**2 * s + 3 * m * g * s * c + 4 * force - 4 * b * speed
    on_pole = -3 * m * length * spin**2 * s * c + 6 * total * g * s + 6 * (force - b * speed) * c
    rates = (
        speed,
        on_cart / (4 * total - 3 * m * c**2),
        spin,
        on_pole / (4 * length * total - 3 * m * length * c**2),
    )
    return np.array([x, speed, angle, spin]) + 0.01 * np.array(rates)


@pytest.mark.parametrize(("name", "seed"), [("easy", 0), ("easy", 1), ("hard", 0), ("hard", 1)])
def test_swing_up_follows_its_equations(name, seed):
    episode = Episode(getattr(load("examples/swing_up.py"), name), seed)
    motion, score = episode.read("x speed angle spin"), 0
    for action in np.random.default_rng(seed).uniform(-1, 1, (300, 1)).astype(np.float32):
        x, speed, angle, spin = motion = swing(*motion, float(action[0]))
        score += (np.cos(angle) + 1) / 2 * np.cos(np.pi * x / 4.8)
        assert episode.step(action) == (abs(x) > 2.4)
        seen = [x, speed, np.cos(angle), np.sin(angle), spin]
        np.testing.assert_allclose(episode.observe(), seen, atol=2e-3)
    assert episode.state.score == pytest.approx(score, abs=1e-2)


@pytest.mark.parametrize(
    ("name", "spreads", "distribution"),
    [("easy", 0.2, stats.norm()), ("hard", (2.4, 10, np.pi / 2, 10), stats.uniform(-1, 2))],
)
def test_swing_up_starts_are_distributed_as_published(name, spreads, distribution):
    game = getattr(load("examples/swing_up.py"), name)
    starts = np.array([Episode(game, seed).read("x speed angle spin") for seed in range(500)])
    for column in ((starts - (0, 0, np.pi, 0)) / spreads).T:
        assert stats.kstest(column, distribution.cdf).pvalue > 1e-3


def two_pole_rates(time, motion, force):
    angles, speed, spins = motion[1:3], motion[3], motion[4:]
    m, length, g = np.array([0.1, 0.01]), np.array([0.5, 0.05]), -9.8
    s, c, friction = np.sin(angles), np.cos(angles), 0.000002 * spins / (m * length)
    forces = m * length * spins**2 * s + 3 / 4 * m * c * (friction + g * s)
    masses = m * (1 - 3 / 4 * c**2)
    cart = (force - 0.0005 * np.sign(speed) + forces.sum()) / (1 + masses.sum())
    return [speed, *spins, cart, *(-3 / (4 * length) * (cart * c + g * s + friction))]


POLES = "x long short speed long_spin short_spin"


def test_two_poles_follow_their_equations():
    """The poles are unstable, so each action is compared from the example's own state."""
    game, rng, ends = load("examples/two_poles.py").with_velocities, np.random.default_rng(0), 0
    episode, survived = Episode(game), 0
    for wanted in rng.choice([-10, -3, -0.01, 0, 0.01, 0.5, 10], 300):
        force = max(abs(wanted), 10 / 256) * (-1 if wanted < 0 else 1)
        start = episode.read(POLES)
        path = integrate.solve_ivp(two_pole_rates, (0, 0.02), start, args=(force,), rtol=1e-7)
        motion = path.y[:, -1]
        failed = abs(motion[0]) > 2.4 or np.degrees(abs(motion[1:3])).max() > 36
        assert episode.step(np.array([wanted], np.float32)) == failed
        np.testing.assert_allclose(episode.observe(), motion, atol=1e-4, rtol=1e-4)
        survived += not failed
        assert episode.state.score == survived
        if failed:
            episode, survived, ends = Episode(game), 0, ends + 1
    assert ends > 5


def test_two_poles_start_alike_and_one_game_hides_the_velocities():
    poles = load("examples/two_poles.py")
    full, blind = Episode(poles.with_velocities, 1), Episode(poles.without_velocities, 2)
    assert full.read(POLES).tolist() == [0, np.radians(4), 0, 0, 0, 0]
    for episode in (full, blind):
        episode.step(np.ones(1, np.float32))
    assert blind.observe().tolist() == full.observe()[:3].tolist()
    full.state.x = 2.41
    assert full.step(np.ones(1, np.float32))


@pytest.mark.parametrize("number", range(3))
def test_slime_volleyball_repeats_the_real_games_exactly(number, monkeypatch):
    with np.load(ROOT / "tests/data/slime-games.npz") as file:
        names = ("seen", "buttons", "places", "points", "serves")
        *columns, serves = (file[f"{name}_{number}"] for name in names)
    serves = iter(serves)
    game, score, ends = load("examples/slime_volleyball.py").game, 0, []
    monkeypatch.setattr(evo, "uniform", lambda state: next(serves), raising=False)
    episode, choice = Episode(game), np.zeros(3, np.float32)
    state = episode.state
    for seen, buttons, places, point in zip(*columns, strict=True):
        for state.seat in range(2):
            assert episode.observe().tolist() == seen[state.seat].tolist()
        game.script(state, game.tables, 0, choice)
        assert choice.tolist() == buttons[1].tolist()
        ends.append(episode.step(buttons.astype(np.float32)))
        ours = [[state.x[0], state.y[0]], [-state.x[1], state.y[1]], [state.ball_x, state.ball_y]]
        assert ours == places.tolist()
        score += point
        assert state.score.tolist() == [score, -score]
    assert ends.index(True) == len(ends) - 1
    assert next(serves, None) is None


@pytest.mark.parametrize("variant", ["game", "whole_board"])
def test_connect_four_agrees_with_the_referee(variant):
    game, referee = (
        getattr(load("examples/connect_four.py"), variant),
        load("benchmarks/connect_four_referee.py"),
    )
    rng = random.Random(0)

    def play(seat, choose):
        episode, ends = Episode(game), [False]

        def move(columns):
            assert not ends[-1]
            legal = np.ones(7, bool)
            game.forbid(episode.state, (), legal)
            assert np.flatnonzero(legal).tolist() == columns
            column = choose(columns)
            ends.append(episode.step(column))
            return column

        def act(seen, legal):
            assert game.turn(episode.state, ()) == (seat, 0)
            assert episode.observe().tolist() == [seen[name] for name in game.observations]
            return move(np.flatnonzero(legal).tolist())

        result = referee.play(act, seat, SimpleNamespace(choice=move))
        assert ends[-1]
        assert episode.state.score[[seat, 1 - seat]].tolist() == [result, -result]
        assert episode.state.win_rate[[seat, 1 - seat]].tolist() == [result == 1, result == -1]
        return result

    results = {play(number % 2, rng.choice) for number in range(100)}
    assert results >= {1, -1}
    drawn = map(int, "436014551150160155104632660465204242223333")
    assert play(0, lambda columns: next(drawn)) == 0


def test_compiled_slime_volleyball_is_the_same_game(command):
    """With the built-in opponent on both sides, any difference in rounding soon changes a game."""
    task, game = (
        f"{ROOT}/examples/slime_volleyball.py:game",
        load("examples/slime_volleyball.py").game,
    )
    result = command.json("evaluate builtin --opponent builtin --episodes 4 --task", task)
    for seed, score in zip(result["seeds"], result["scores"], strict=True):
        episode, buttons = Episode(game, seed), np.zeros((2, 3), np.float32)
        for _ in range(game.max_steps):
            for episode.state.seat in range(2):
                game.script(episode.state, game.tables, 0, buttons[episode.state.seat])
            if episode.step(buttons):
                break
        assert episode.state.score[seed % 2] == score
    assert any(result["scores"])


@pytest.mark.parametrize(
    "task",
    ["swing_up:hard", "two_poles:with_velocities", "slime_volleyball:duel", "connect_four:game"],
)
def test_every_example_draws_itself(task):
    file, name = task.split(":")
    episode = Episode(getattr(load(f"examples/{file}.py"), name))
    shapes = episode.game.draw(episode.state)
    assert shapes
    assert all(isinstance(one, evo.Circle | evo.Rectangle | evo.Line | evo.Text) for one in shapes)
