import json
import random
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from own_games import DUEL, Glider, Walk, untrained
from PIL import Image
from replay_pages import HOSTILE, use_the_controls

import evo
from evo import tasks
from evo.reports.replay import gif, page
from evo.tasks.own.replays import clips, compiled


def clip_of(task, seed=5):
    definition = tasks.load(task)
    return definition.renderer.render(definition.arena, untrained(task), seed, definition.context)


def shapes(state):
    return [
        evo.Rectangle(0, 0, 4, 1, color=(200, 220, 255)),
        evo.Line(0, 0, state.size, 1, color="red", width=0.1),
        evo.Circle(state.places[0], 0.5, 0.2, color="#00808080"),
        evo.Text(2, 1.5, HOSTILE),
    ]


class DrawnWalk(Walk):
    def draw(self):
        random.random()  # The game's own numbers must not notice.
        return f"{HOSTILE}\n{'.' * abs(self.place)}@"


class Lamp(gymnasium.Env):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 5}  # noqa: RUF012
    observation_space = gymnasium.spaces.Discrete(9)
    action_space = gymnasium.spaces.MultiDiscrete([2, 3])

    def __init__(self, render_mode=None, broken=()):
        self.render_mode, self.broken = render_mode, broken

    def reset(self, *, seed=None, options=None):
        self.age = 0
        return 0, {}

    def step(self, action):
        self.age += 1
        return self.age, float(action[1]), self.age == 8, False, {}

    def render(self):
        if self.render_mode in self.broken:
            raise ImportError("No module named 'pygame'")
        if self.render_mode == "ansi":
            return f"\x1b[41m{self.age}\x1b[0m"
        return np.full((20, 30, 3), (30 * self.age, 0, 0), np.uint8)


@pytest.mark.parametrize(
    "task",
    [replace(DUEL, draw=shapes), DUEL, DrawnWalk, Glider, Lamp],
    ids=["shapes", "fields", "text", "charts", "images"],
)
def test_a_replay_works_and_ends_on_the_evaluated_score(visit, task):
    player = untrained(task, memory=2)
    replay = evo.watch(player, task=task, seed=3, episode=2)
    expected = evo.evaluate(player, task=task, seed=3, episodes=2, jobs=1).scores[1]
    assert replay.scores == {"policy 1": expected}
    assert HOSTILE not in replay.path.read_text()
    opened = visit(replay.path)
    assert opened.inner_text("#chosen")
    use_the_controls(opened)
    assert opened.query_selector_all("img") == []


def test_simultaneous_moves_have_one_frame_a_step_and_show_their_values():
    for seed in (0, 1):
        clip = clip_of(DUEL, seed)
        (notes,) = clip.notes.values()
        assert (clip.frames, notes.frames.tolist()) == (13, list(range(12)))
        assert notes.controls == ("push", "jump")
        moved = np.diff(clip.tracks[f"field places[{seed}]"])
        assert moved == pytest.approx(notes.actions[:, 0], abs=1e-5)
        assert set(notes.actions[:, 1]) <= {0, 1}


@pytest.mark.parametrize("task", [replace(DUEL, draw=shapes), DrawnWalk, Walk])
def test_a_long_episode_keeps_its_end(task, monkeypatch, visit):
    whole = clip_of(task)
    monkeypatch.setattr(clips, "MOST_FRAMES", 4)
    end = clip_of(task)
    assert (end.first, end.frames, end.score) == (whole.frames - 5, whole.frames, whole.score)
    assert list(end.pictures) == list(whole.pictures[-5:])
    assert np.array_equal(end.notes["act"].seen, whole.notes["act"].seen[-4:])
    opened = visit(evo.watch(untrained(task), task=task).path)
    assert int(opened.get_attribute("#scrub", "min")) == end.first


def test_large_states_and_pictures_shorten_the_replay(monkeypatch):
    monkeypatch.setattr(clips, "MOST_CHARTED_VALUES", 20)
    assert (clip_of(Walk).first, clip_of(Walk).frames) == (8, 13)
    monkeypatch.undo()
    monkeypatch.setattr(compiled, "MOST_RECORDED_BYTES", 6 * DUEL.state_dtype.itemsize)
    assert len(clip_of(DUEL).tracks["score"]) <= 4
    monkeypatch.setattr(clips, "MOST_PICTURE_BYTES", 10)
    assert len(clip_of(DrawnWalk).pictures) == 1

    class Noisy(Walk):
        def draw(self):
            return np.random.default_rng(self.age).bytes(200).hex()

    monkeypatch.undo()
    most = len(page.replay_page("", "", clips.SCRIPTS, {"": clip_of(Noisy)})) - 1000
    monkeypatch.setattr(page, "MOST_BYTES", most)
    assert "left out" in page.replay_page("", "", clips.SCRIPTS, {"": clip_of(Noisy)})


def test_editing_draw_changes_neither_the_task_nor_its_compiled_game():
    bare, drawn = (tasks.load(own).arena for own in (DUEL, replace(DUEL, draw=shapes)))
    assert bare.id == drawn.id
    assert bare.game is drawn.game

    def source(draw="", reset="return [0]"):
        Path("game.py").write_text(
            "class Game:\n observations, actions = ['x'], ['a', 'b']\n"
            f" def reset(self, seed): {reset}\n def step(self, action): return [0], 0, True\n{draw}"
        )
        return tasks.load("game.py:Game").arena.id.source

    one, two = (f" def draw(self): return {value!r}" for value in "12")
    assert source() == source(one) == source(two)
    assert source(one, "return [self.draw()]") != source(two, "return [self.draw()]")


def test_a_draw_that_deals_cards_is_no_picture():
    class Cards(Walk):
        def reset(self, seed):
            self.deal()
            return super().reset(seed)

        def deal(self):
            self.hand = [self.draw() for _ in range(2)]

        def draw(self):
            return 7

    class OtherDeck(DrawnWalk):
        def reset(self, seed):
            SimpleNamespace(draw=int).draw()
            return super().reset(seed)

    assert not clip_of(Cards).pictures
    assert clip_of(OtherDeck).pictures


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda state: state.plaice, "AttributeError"),
        (lambda state: [evo.Circle(0, 0, np.nan)], "radius is nan"),
        (lambda state: [evo.Text(0, 0, "a", color="redd")], "color is 'redd'"),
        (lambda state: None, "Return a string"),
    ],
)
def test_an_error_in_draw_names_its_line(draw, words):
    with pytest.raises(evo.InputError, match=words) as caught:
        clip_of(replace(DUEL, draw=draw))
    assert f"{__file__}, line {draw.__code__.co_firstlineno}" in str(caught.value)


def test_a_run_leaves_a_replay_and_outlives_a_broken_draw(no_charts, caplog):
    class Broken(Walk):
        def draw(self):
            return 1 / 0

    assert (evo.evolve(Walk, epochs=1, jobs=1).path / "replay.html").exists()
    assert (evo.evolve(Broken, epochs=1, jobs=1).path / "report.html").exists()
    assert "`return 1 / 0`" in caplog.text


@pytest.mark.parametrize(
    ("broken", "kind"), [((), "image"), (["rgb_array"], "text"), (["rgb_array", "ansi"], None)]
)
def test_an_environment_is_filmed_as_well_as_it_can_be(broken, kind):
    definition = tasks.load(Lamp, {"broken": broken})
    clip = definition.renderer.render(definition.arena, untrained(Lamp), 0, definition.context)
    assert [next(iter(json.loads(own))) for own in clip.pictures] == [kind] * 9 * bool(kind)
    assert ["pygame" in remark for remark in clip.remarks] == [True] * len(broken)


def test_a_gif_has_the_environments_images(browser_page, monkeypatch):
    monkeypatch.setattr(gif, "open_page", lambda *size: nullcontext(browser_page))
    browser_page.goto("about:blank")
    with Image.open(evo.watch(untrained(Lamp), task=Lamp, out="lamp.gif").path) as film:
        reds = []
        for frame in range(film.n_frames):
            film.seek(frame)
            reds.append(film.convert("RGB").getpixel((360, 200))[0])
    assert reds == pytest.approx(range(0, 270, 30), abs=8)
