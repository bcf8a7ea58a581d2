"""A user's compiled game gives the right score, or stops at the line that is wrong."""

import textwrap
from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.scores import Context
from evo.problems.families import Architecture

pytestmark = pytest.mark.usefixtures("no_charts")

SOURCE = """\
import random
import numba, numba.extending, numpy as np
from numpy import float32 as f32
import evo
{top}
def reset(state, tables):
    state.x = evo.uniform(state) - f32(0.5)
{reset}
def observe(state, tables, out):
{observe}
def step(state, tables, action):
{step}
    state.t += 1
    state.score += (action == 1) == (state.x > 0)
    state.x = evo.uniform(state) - f32(0.5)
    return {over}
game = evo.Game(**dict(
    name="guess",
    fields=dict(x=f32, t=np.int32, history=(f32, (170,))) | dict({fields}),
    observations=dict(x=evo.Scale(), y=evo.Scale()),
    actions=("below", "above"),
    tables=(np.arange(10),),
    max_steps=200,
    reset=reset,
    observe=observe,
    step=step,
) | dict({parts}))
"""
TASK = "game.py:game"


def write(observe="out[0], out[1] = state.x, 0", reset="", step="", **others):
    bodies = {"observe": observe, "reset": reset, "step": step}
    bodies = {name: textwrap.indent(body, "    ") for name, body in bodies.items()}
    blanks = {"top": "", "over": "False", "fields": "", "parts": ""}
    Path("game.py").write_text(SOURCE.format(**blanks | others | bodies))


def perfect_score(task=TASK):
    definition = tasks.load(task)
    perfect = definition.task(Architecture(hidden=())).policy(np.array([0, 1, 0, 0, 0, 0]))
    seeds, context = np.arange(7, 8), Context(opponents=(perfect,) * (definition.arena.seats - 1))
    return definition.arena.play_here(
        perfect.parts, perfect.vector[None], seeds, context, 1
    ).values[0]


def complaint(**edits):
    write(**edits)
    with pytest.raises(evo.InputError) as raised:
        perfect_score()
    assert len(str(raised.value).splitlines()) == 1
    return str(raised.value)


# The tables pick the case, so that one compilation serves them all.
EXTREMES = {
    "fields": "score=np.float64, total=np.int64",
    "reset": "state.score = 20_000_000 * (tables[1] == 1)",
    "observe": "evo.write(out, 0, (state.x, state.score))",
    "step": """\
state.total += 2**40 + 1
state.score += (0.0, 0.0, -0.9, state.total % 2 * 1.0)[tables[1]]""",
    "over": "state.t == 200 and tables[1] != 2",
}


@pytest.mark.parametrize(("case", "score"), list(enumerate([200, 20_000_200, 100_000, 300])))
def test_scores_are_exact(case, score):
    write(**EXTREMES, parts=f"max_steps=1_000_000, tables=(0, {case})")
    assert perfect_score() == pytest.approx(score, abs=1e-3)


def test_observe_may_draw_and_take_notes_and_arrays_are_copied_by_value():
    write(
        fields="noise=f32, looks=np.int32, column=(np.int32, 2)",
        observe="state.looks += 1\nstate.noise = evo.uniform(state)\nout[0], out[1] = state.x, 0",
        reset="state.column = tables[0][:, 1]",
        step="state.score += (state.noise == evo.uniform(state)) + (state.looks > state.t)\n"
        "state.score += state.column[1]",
        parts="tables=(np.array([[1, 2], [3, 4]]),)",
    )
    assert perfect_score() == 200 * (1 + 1 + 4)


def test_a_state_of_megabytes_plays():
    write(fields="grid=(f32, (1400, 1400))", step="state.grid[state.t, -1] = 1")
    assert perfect_score() == 200


TURN = "def turn(state, tables):\n    return state.t % {}, 0"
FAULTY = {
    "top": """\
@numba.njit
def look(values, index):
    return values[index]
def turn(state, tables):
    return tables[1] == 6 and state.t == 1, 0
def forbid(state, tables, legal):
    legal[:] = tables[1] != 7 or state.t < 9""",
    "reset": "state.x += tables[0][(state.seed + 3) * (tables[1] == 3)]",
    "observe": """\
out[0] = state.x
if tables[1] != 2:
    out[1] = 1 / (state.t - 60) if tables[1] == 1 else 0""",
    "step": """\
state.history[state.t * (tables[1] == 0)] = 1
state.score += look(tables[0], state.t * (tables[1] == 4))
state.history.flat[state.t * 2 * (tables[1] == -1)] = 1
if tables[1] == -2:
    state.history = tables[0]
while tables[1] == 5 and state.t == 30 and state.x < 1:
    state.x = evo.uniform(state)""",
}


@pytest.mark.parametrize(
    ("case", "words", "when"),
    [
        (0, "line 20: `state.history[state.t * (tables[1] == 0)] = 1`. IndexError", "step 171"),
        (-1, "`state.history.flat[", "step 86"),
        (-2, "`state.history = tables[0]`. ValueError", "step 1"),
        (1, "else 0`. The observation 'y' is infinite", "step 61"),
        (2, "observe left 'y' unwritten", "step 1"),
        (3, "`state.x += tables[0][", "reset"),
        (4, "`return values[index]`. IndexError: index 10 is out of bounds", "step 11"),
        (5, "The loop did not end", "step 31"),
        (6, "turn gave a seat that the game does not have", "step 2"),
        (7, "forbid left no legal action", "step 10"),
    ],
)
def test_a_fault_names_its_line_step_and_seed(case, words, when):
    turns = "turn=turn, forbid=forbid, " * (case >= 6)
    message = complaint(**FAULTY, parts=f"{turns}tables=(np.arange(10), {case})")
    assert message.startswith("game.py, line")
    assert words in message
    assert message.endswith(f"in {when} of the episode with seed 7.")


@pytest.mark.parametrize(
    ("edits", "line", "remedy"),
    [
        ({"step": "near = np.zeros(3)"}, "`near = np.zeros(3)`", "cannot allocate"),
        ({"step": "state.x = [1.0, 2.0][action]"}, "`state.x = [1.0", "cannot allocate"),
        ({"step": "state.x = (state.history * 2)[0]"}, "`state.x = (state.h", "cannot allocate"),
        ({"top": "def one():\n    return 1", "step": "state.x = one()"}, "one()`", "@evo.compiled"),
        ({"step": "state.x = state.histroy[0]"}, "histroy[0]`", "Did you mean 'history'?"),
        ({"reset": "state.lives = 3"}, "`state.lives = 3`", "Unknown field 'lives'"),
        ({"top": "RULES = dict(a=1)", "step": "state.x = RULES['a']"}, "['a']`", "is a dict"),
        ({"step": "state.x = SPEED"}, "`state.x = SPEED`", "'SPEED' is not defined"),
        ({"step": "tables[0][0] = 1"}, "`tables[0][0] = 1`", "read-only"),
        ({"step": "state.history[state.x] = 1"}, "[state.x] = 1`", "whole number"),
        ({"step": "state.x = np.random.rand()"}, "rand()`", "evo.uniform"),
        ({"step": "state.x = random.random()"}, "random()`", "evo.uniform"),
        ({"step": "state.x = state.x.upper()"}, "upper()`", "Unknown attribute 'upper'"),
        ({"over": "state.x"}, ": step", "must return True or False"),
        (
            {"top": "def forbid(s, t, legal): return 1, 0", "parts": "forbid=forbid"},
            ": forbid",
            "clear",
        ),
        ({"over": ""}, ": step", "must return True or False"),
        ({"top": "def turn(state):\n    return 0, 0", "parts": "turn=turn"}, ": turn", "(state, t"),
        ({"top": "def turn(s, t):\n    return 0", "parts": "turn=turn"}, ": turn", "the seat"),
    ],
)
def test_a_compile_error_gives_the_line_and_the_remedy(edits, line, remedy):
    message = complaint(**edits)
    assert "game.py, line" in message.partition(":")[0]
    assert line in message
    assert remedy in message


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"fields": "draws=np.int32"}, "field 'draws' of its own"),
        ({"fields": "score=np.int32"}, "field 'score' of its own"),
        ({"fields": "name=str"}, "The field 'name' cannot be"),
        ({"fields": "grid=(f32, (2000, 2000))"}, "the limit is 8,388,608"),
        ({"parts": "metrics=('mean',)"}, "'mean' of its own"),
        ({"parts": "actions=('go', 'go')"}, "distinct names"),
        ({"parts": "observations=('x', 'y')"}, "with their scales"),
        ({"parts": "observations=dict(x=evo.Scale(0, 0))"}, "The scale of 'x'"),
        ({"parts": "metrics=('t',)"}, "The metric 't'"),
        ({"parts": "seats=2"}, "needs turn"),
        ({"parts": "tables=([1, 2],)"}, "cannot hold a list"),
    ],
)
def test_declarations_that_would_be_misread_are_refused(edits, cause):
    assert cause in complaint(**edits)


def test_a_fault_that_only_a_trained_player_meets_stops_the_run_and_keeps_it(command):
    write(step="state.history[int(state.score)] = state.x")
    assert "IndexError: index 170" in command("check", TASK, status=1).out
    stopped = command(f"evolve --task {TASK} --steps 3000000 --out run", status=2).err
    assert "`state.history[int(state.score)] = state.x`" in stopped
    write(step="state.history[int(state.score) % 170] = state.x")
    assert command.json(f"resume run --task {TASK}")["test"]["mean"] > 195


def test_check_handles_seats(command):
    write(top=TURN.format(2), parts="seats=2, turn=turn")
    source = Path("game.py").read_text()
    Path("game.py").write_text(source.replace("state.score +=", "state.score[state.t % 2] +="))
    assert command.json("check", TASK)["passed"]


def test_an_edited_helper_is_never_stale():
    def score(factor):
        helpers = f"""
@numba.vectorize(["i8(f8)"])
def inner(x):
    return x * {factor} + 0.5
@numba.extending.register_jitable
def middle(x):
    return inner(x)
@numba.vectorize
def bonus(x):
    return middle(x)"""
        write(top=helpers, step="state.score += bonus(1.0)")
        return perfect_score()

    assert [score(1), score(1), score(2)] == [400, 400, 600]


BONUS = "state.score += bonus()"


def test_a_global_that_changes_within_a_process_is_never_stale():
    write(top="BONUS = 1\n@evo.compiled\ndef bonus():\n    return BONUS", step=BONUS)
    notebook = {}
    exec(Path("game.py").read_text(), notebook)
    before = perfect_score(notebook["game"])
    notebook["BONUS"] = 2
    assert (before, perfect_score(notebook["game"])) == (400, 600)


def test_a_warm_cache_hides_no_error():
    helper = "BONUS = 1\n{}\ndef bonus():\n    return BONUS"
    write(top=helper.format("@evo.compiled"), step=BONUS)
    assert perfect_score() == 400
    assert "@evo.compiled" in complaint(top=helper.format(""), step=BONUS)
