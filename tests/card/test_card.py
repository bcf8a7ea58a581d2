"""Each test runs on a simulated card, and on a real one where there is one."""

import math
import sys
from dataclasses import replace

import numpy as np
import pytest
from own_games import DUEL
from simulated_card import SimulatedCard

import evo
from evo import tasks
from evo.card import compiler, driver
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.problems.families import Architecture
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable

CPU, CARD = Workers(1), Workers(1, on_card=True)
SIMULATED = SimulatedCard()
LARGE_GAMES = ["dino", "tanks", "combat", "battler"]


class CompiledError(Exception):
    pass


class CompilerOnly:
    target = compiler.CARD

    def load(self, code):
        raise CompiledError(code.decode())


@pytest.fixture(params=["simulated", pytest.param("real", marks=pytest.mark.needs_card)])
def card(request, monkeypatch):
    if request.param == "simulated":
        monkeypatch.setattr(driver, "open_card", lambda: SIMULATED)
    try:
        return driver.open_card()
    except InputError as error:
        pytest.skip(str(error))


def _reset(state, tables):
    state.x = evo.uniform(state) + tables[1]


def _observe(state, tables, out):
    out[0], out[1] = math.atan2(state.x, 2), np.sqrt(state.x) + tables[0][1, 0]


def _step(state, tables, action):
    x = state.x
    state.x = 1 + abs(math.log(x) + x**1.5 // 0.7 + math.asin(np.sin(x)) + np.floor(x)) % 3
    state.score += action[0] * np.log1p(x) + math.gamma(x) + math.lgamma(x) + np.rint(x)
    return False


MATH = evo.Game(
    name="math",
    fields={"x": np.float32},
    observations={"angle": evo.Scale(), "root": evo.Scale()},
    actions={"push": evo.Range(-1, 1)},
    tables=(np.asfortranarray([[1.0, 2.0], [3.0, 4.0]]), 0.5),
    max_steps=3,
    reset=_reset,
    observe=_observe,
    step=_step,
)


def batch_of(task, **architecture):
    definition = tasks.load(task)
    problem, rng = definition.task(Architecture(**architecture)), np.random.default_rng(0)
    rivals = definition.context.opponents or definition.players.values()
    context = definition.context.replace(opponents=tuple(rivals) * (definition.arena.seats > 1))
    candidates = np.asfortranarray([problem.space.sample(rng) for _ in range(5)])
    return problem, candidates, np.arange(7), context


def on_both(task, **architecture):
    problem, *batch = batch_of(task, **architecture)
    return (problem.evaluate(*batch, workers) for workers in (CPU, CARD))


def ptx_of(task, monkeypatch):
    monkeypatch.setattr(driver, "open_card", CompilerOnly)
    problem, *batch = batch_of(task, hidden=(4,))
    with pytest.raises(CompiledError) as compiled:
        problem.evaluate(*batch, CARD)
    return str(compiled.value)


@pytest.mark.parametrize("policy", [{}, {"hidden": (20, 7), "memory": 2}, {"family": "tree"}])
def test_every_kind_of_policy_scores_as_on_the_cpu(card, policy):
    ours, theirs = on_both("cartpole", **policy)
    assert len(np.unique(ours.values)) > 3
    assert (ours.values.tolist(), ours.steps) == (theirs.values.tolist(), theirs.steps)


@pytest.mark.parametrize("game", [MATH, DUEL])
def test_own_games_score_as_on_the_cpu(card, game):
    ours, theirs = on_both(game, hidden=(4,))
    assert theirs.values == pytest.approx(ours.values, abs=1e-4)


def test_the_c_librarys_math_becomes_the_cards(monkeypatch):
    ptx = ptx_of(MATH, monkeypatch)
    assert f".entry {compiler.ENTRY}" in ptx
    assert ".extern" not in ptx


def test_a_run_is_the_same_and_resumes_on_either_device(card, command, no_charts):
    line = "evolve --task cartpole --method es --target 501 --chains 1 --epochs"
    command(f"{line} 2 --out cpu")
    for _ in range(2):
        command("resume cpu --epochs 2")
    command(f"{line} 2 --out mixed --device cuda")
    command("resume mixed --epochs 2")
    command("resume mixed --epochs 2 --device cuda")
    figures = [command.json(f"evaluate mixed --device {device}") for device in ("cpu", "cuda")]
    assert figures[0]["scores"] == figures[1]["scores"]
    energies = [
        np.loadtxt(f"{run}/history.csv", str, delimiter=",")[:, 6] for run in ("cpu", "mixed")
    ]
    assert energies[0].tolist() == energies[1].tolist()


def test_a_search_is_the_same(card, no_charts):
    given = {"space": {"step": [0.1, 0.3, 0.5]}, "sampler": "grid", "epochs": 3}
    ours, theirs = (evo.search("cartpole", "es", device=own, **given) for own in ("cpu", "cuda"))
    assert ours.trials == theirs.trials


def test_a_card_that_computes_otherwise_is_refused(card, monkeypatch):
    run = card.run

    def with_other_weights(function, words, threads, sent, size):
        card.memory(size)[0][256:512].view(np.float32)[:] *= 1.01
        run(function, words, threads, sent, size)

    monkeypatch.setattr(card, "run", with_other_weights)
    problem, *batch = batch_of(tasks.cartpole.GAME)
    with pytest.raises(InputError, match="differ from the CPU's"):
        problem.evaluate(*batch, CARD)


def _rarely_failing_observe(state, tables, out):
    out[0], out[1] = 0, np.nan if state.seed == 5 else 0


def test_a_fault_in_the_rules_is_explained_as_on_the_cpu(card):
    problem, *batch = batch_of(replace(MATH, observe=_rarely_failing_observe), hidden=(4,))
    with pytest.raises(InputError, match=r"root.* seed 5"):
        problem.evaluate(*batch, CARD)


@pytest.mark.needs_card
@pytest.mark.parametrize("card", ["real"], indirect=True)
def test_a_batch_too_large_gets_one_line(card):
    with pytest.raises(InputError, match="does not fit into the card's free memory"):
        card.memory(2**42)


def test_what_is_missing_gets_one_line(command, monkeypatch, tmp_path):
    from cuda.bindings import driver as bindings

    def no_driver(flags):
        raise RuntimeError("libcuda.so.1")

    line = "evolve --task cartpole --device cuda"
    monkeypatch.setattr(driver, "open_card", driver.Card)
    monkeypatch.setattr(bindings, "cuInit", no_driver)
    for job in (line, "search --task cartpole --device cuda", "mine --device cuda"):
        assert "needs NVIDIA's driver" in command.refusal(job)
    monkeypatch.setattr(bindings, "cuInit", lambda _: (bindings.CUresult.CUDA_ERROR_NO_DEVICE,))
    assert "finds no card" in command.refusal(line)
    monkeypatch.setitem(sys.modules, "cuda.bindings", None)
    assert "extra [cuda]" in command.refusal(line)
    monkeypatch.setattr(driver, "open_card", lambda: SIMULATED)
    assert "Only compiled games" in command.refusal("evolve --task gym:CartPole-v1 --device cuda")
    assert "Did you mean 'cuda'" in command.refusal("evolve --task cartpole --device cude")
    assert not list(tmp_path.iterdir())


@pytest.mark.every_game
@pytest.mark.parametrize("game", LARGE_GAMES)
def test_built_in_games_score_as_on_the_cpu(card, game):
    ours, theirs = on_both(game, hidden=(4,))
    assert (ours.values.tolist(), ours.steps) == (theirs.values.tolist(), theirs.steps)


@pytest.mark.every_game
@pytest.mark.parametrize("game", ["cartpole", *LARGE_GAMES])
def test_built_in_games_compile_to_ptx(game, monkeypatch):
    assert f".entry {compiler.ENTRY}" in ptx_of(game, monkeypatch)


@pytest.mark.every_game
def test_lineups_fight_as_on_the_cpu(card, monkeypatch):
    roster, pairs = UnitTable(None).roster, np.arange(100)[:, None]
    batch = *np.random.default_rng(0).choice(roster.draftable, (2, 100, 7)), pairs, pairs, range(99)
    ours, theirs = (Simulator.of(roster, workers).margins(*batch) for workers in (CPU, CARD))
    assert ours.tolist() == theirs.tolist()
    monkeypatch.setattr(driver, "open_card", CompilerOnly)
    with pytest.raises(CompiledError, match=compiler.ENTRY):
        Simulator.of(roster, CARD).margins(*batch)
