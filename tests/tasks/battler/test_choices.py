import shlex
from itertools import combinations

import numpy as np
import pytest

import evo
from evo.parallel.pickling import Pickled
from evo.support.seeds import Purpose
from evo.tasks.battler.choices import examples, readouts, thesis

pytestmark = pytest.mark.usefixtures("no_charts")


@pytest.fixture(autouse=True)
def few_states(monkeypatch):
    monkeypatch.setattr("evo.tasks.battler.choices._GATHERED", {})
    for purpose in examples.STATES:
        monkeypatch.setitem(examples.STATES, purpose, 200)
    monkeypatch.setattr(examples, "MOST_GAMES", 200)


@pytest.mark.parametrize("readout", ["highest", "extremes", "positions"])
@pytest.mark.parametrize("units", [3, 5, 7])
def test_each_readout_reads_back_its_own_targets(readout, units):
    swaps = np.array(list(combinations(range(units), 2)))
    outputs = readouts.targets(readout, swaps, units)
    assert readouts.chosen(readout, swaps, units, 0.9 * outputs).tolist() == list(range(len(swaps)))


def test_the_fields_after_each_option():
    field, shop, worth = np.array([[4, 5, 6, -1]]), np.array([[7, 8, 9]]), np.ones((1, 4))
    after = {
        c: examples._outcomes(c, 3, field, shop, worth)[0].tolist() for c in ("buy", "sell", "swap")
    }
    assert after["buy"] == [[4, 5, 6, 7], [4, 5, 6, 8], [4, 5, 6, 9]]
    assert after["sell"] == [[5, 6, -1, -1], [4, 6, -1, -1], [4, 5, -1, -1]]
    assert after["swap"] == [[5, 4, 6, -1], [6, 5, 4, -1], [4, 6, 5, -1]]


def test_a_buyer_beats_the_constant_and_then_plays_whole_games():
    run = evo.evolve("battler-buy", hidden=(), steps=200_000)
    figures = run.result.metrics
    assert figures["constant_rmse"] == pytest.approx(24**0.5 / 7)
    assert figures["rmse"] == pytest.approx((-run.test.mean) ** 0.5)
    assert figures["rmse"] < figures["constant_rmse"]
    assert figures["win_rate_lost"] < figures["win_rate_lost_at_random"] / 2
    tiny = {"epochs": 1, "population": 4, "validation_episodes": 8, "test_episodes": 8}
    whole = evo.evolve("battler", fixed={"buy": run.path}, **tiny).policy
    assert np.array_equal(whole.pieces()["buy"][1], run.policy.vector)


def test_the_next_command_is_accepted_though_there_is_no_tree(command):
    next_line = command("evolve --task battler-buy --epochs 1").out.partition("Next:")[2]
    assert command.json(*shlex.split(next_line)[1:])["task"] == "battler-buy"


def test_swaps_train_with_two_outputs():
    run = evo.evolve("battler-swap", options={"size": 3, "readout": "positions"}, epochs=2)
    assert run.policy.parts["swap"].shape[-1] == 2


def test_the_thesis_study_trains_both_ways(monkeypatch):
    monkeypatch.setattr(thesis, "ES_STEPS", 200_000)
    definition = evo.tasks.load("battler-buy", {"size": 3})
    assert len(definition.arena.sets[Purpose.TEST].rates) > 50
    assert all(map(definition.arena.meaning_key, definition.arena.interface.observations))
    pair = [
        thesis.run_trial(Pickled.of(definition), trial) for trial in thesis.planned_trials()[:2]
    ]
    assert all(trial.figures["rmse"] < trial.figures["constant_rmse"] for trial in pair)


def test_the_thesis_report_picks_by_validation_and_shows_the_best_published_error(monkeypatch):
    def finished(trial):
        """The setting that validates best is the worst on the test states."""
        is_chosen = trial.setting == thesis.LISTED[2 if trial.method == "es" else 3]
        rmse = is_chosen * (trial.size / 10 + (trial.method != "es"))
        figures = {"rmse": rmse, "constant_rmse": 2, "win_rate_lost": rmse / 10}
        curve = (1.0,) * (thesis.CHECKS - 1) + (0.5 if is_chosen else 0.9,)
        return trial.replace(curve=curve, figures=figures | {"win_rate_lost_at_random": 0.25})

    published = [(9, 9, 3.3), (1.1, 9, 9), (9, 9, 9), (9, 2.2, 9), (9, 9, 9)]
    monkeypatch.setitem(thesis.PUBLISHED, "battler-buy", published)
    report = thesis.thesis_report(thesis.Thesis(done=[*map(finished, thesis.planned_trials())]))
    assert report.tables[0].rows[:3] == [
        ("battler-buy", "3", "0.30", "1.30", "2.00", "1.10", "3.0%", "13.0%", "25.0%"),
        ("battler-buy", "5", "0.50", "1.50", "2.00", "2.20", "5.0%", "15.0%", "25.0%"),
        ("battler-buy", "7", "0.70", "1.70", "2.00", "3.30", "7.0%", "17.0%", "25.0%"),
    ]
    assert report.tables[1].rows[3][5] == "0.00 / 1.50 / 2.20"
