"""Files saved in each format version must keep opening. Never regenerate them."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import evo
from evo.reports.document import Report
from evo.studies.lineups.mining_plan import Mining
from evo.support.seeds import Purpose
from evo.tasks.battler.choices.examples import STATES
from evo.training import runner
from evo.training.result import Result

pytestmark = pytest.mark.usefixtures("no_charts")

DATA = Path(__file__).parents[1] / "data"
with tarfile.open(DATA / "format-1.tar.xz") as archive:
    SCORES = json.load(archive.extractfile("./scores.json"))
PLAYERS = SCORES["players"]
STOPPED = [name for name, saved in PLAYERS.items() if "resumed" in saved]
FINISHED = sorted(PLAYERS.keys() - {*STOPPED, "search", "own-search", "tanks-learner"})


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(DATA / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module", autouse=True)
def few_states_to_train_on():
    """The saved scores of the sub-choices rest on their test states alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evo.tasks.battler.choices._GATHERED", {})
        patch.setitem(STATES, Purpose.TRAINING, 200)
        patch.setitem(STATES, Purpose.VALIDATION, 200)
        yield


@pytest.fixture(autouse=True)
def in_a_copy(in_empty_folder, unpacked):
    shutil.copytree(unpacked, ".", dirs_exist_ok=True)


def test_a_run_with_the_default_settings_plays_reports_and_resumes():
    shutil.copytree(DATA / "format-1", "run")
    stored = Result.load("run/result.json")
    assert evo.evaluate("run").summary.mean > 400
    assert "Held-out score" in evo.report("run").read_text()
    assert evo.resume("run", epochs=2).result.epochs == stored.epochs + 2


@pytest.mark.parametrize("name", PLAYERS)
def test_a_saved_player_scores_the_same(name):
    saved = PLAYERS[name]
    played = evo.evaluate(name, task=saved["task"], episodes=len(saved["scores"]), jobs=1)
    assert played.scores == pytest.approx(saved["scores"], rel=1e-5)


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_run_is_reported_and_extended(name):
    stored = Result.load(f"{name}/result.json")
    assert evo.report(name).exists()
    extended = evo.resume(name, task=PLAYERS[name]["task"], epochs=1, jobs=1)
    assert extended.result.epochs == stored.epochs + 1


@pytest.mark.parametrize("name", STOPPED)
def test_a_stopped_run_ends_as_it_would_have(name, monkeypatch):
    monkeypatch.setattr(runner, "ELO_GAMES", 2)
    saved = PLAYERS[name]
    resumed = evo.resume(name, task=saved["task"], jobs=1)
    # Self-play goes on against other opponents than 0.1.0 had, and breeding with other draws.
    if resumed.result.elo or name == "stopped-genetic":
        assert (len(resumed.result.scores), resumed.result.failed) == (len(saved["resumed"]), 0)
    else:
        assert resumed.result.scores == pytest.approx(saved["resumed"], rel=1e-5)


@pytest.mark.parametrize(
    ("stopped", "whole"),
    [("search", "search"), ("stopped-search", "search"), ("own-search", "own-search")],
)
def test_a_search_resumes_to_its_winner(stopped, whole):
    winner = evo.load(whole)
    found = evo.resume_search(stopped, task=PLAYERS[whole]["task"], jobs=1)
    assert found.winner.policy.parameters == winner.parameters


@pytest.mark.parametrize(
    ("line", "whole"),
    [
        ("resume study", "study"),
        ("resume stopped-study", "study"),
        ("resume tanks-study", "tanks-study"),
        ("study own-study.toml --out own-study", "own-study"),
    ],
)
def test_a_study_resumes_to_its_scores(command, line, whole):
    (saved,) = Path(whole).rglob("scores.csv")
    scores = saved.read_text()
    page = Path(command.json(f"{line} --jobs 1")["report"])
    assert (page.parent / saved.relative_to(whole)).read_text() == scores


def test_mining_resumes_to_its_lineups():
    lineups = evo.resume_mining("lineup-mining").lineups
    assert [lineup._asdict() for lineup in lineups] == SCORES["mined"]


def test_stopped_mining_keeps_its_rounds_and_plays_the_rest():
    def rounds(name):
        done = json.loads(Path(name, Mining.file).read_text())["done"]
        return [(own["cap"], own["lineups"]) for own in done]

    before = rounds("stopped-lineup-mining")
    evo.resume_mining("stopped-lineup-mining")
    after = rounds("stopped-lineup-mining")
    assert after[: len(before)] == before
    assert 0 < len(before) < len(after) == len(rounds("lineup-mining"))


def test_a_learner_goes_on_from_its_tanks_tables():
    assert evo.learn("tanks", init="tanks-learner", games=2).played.values.size == 2


def test_a_stopped_battler_thesis_keeps_its_trials(monkeypatch):
    from evo.tasks.battler.choices import thesis

    (saved,) = thesis.Thesis.load("stopped-battler-thesis/thesis.json").done
    planned = thesis.planned_trials()[:2]
    monkeypatch.setattr(thesis, "planned_trials", lambda: planned)
    monkeypatch.setattr(thesis, "thesis_report", lambda record: Report("", [], [], {}, []))
    evo.resume_study("stopped-battler-thesis", jobs=1)
    kept, added = thesis.Thesis.load("stopped-battler-thesis/thesis.json").done
    assert (kept, added.method) == (saved, "backpropagation")
