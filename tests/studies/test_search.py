import itertools
import shlex
from pathlib import Path

import optuna
import pytest

import evo
from evo.studies.search import trials

pytestmark = pytest.mark.usefixtures("no_charts")

SMALL = {"epochs": 8, "population": 8, "target": 501, "validation_episodes": 16, "test_episodes": 9}
SPACE = {"hidden": [2, [3, 3]], "step": {"low": 0.01, "high": 1.0, "log": True}}


def test_the_grid_is_complete_and_its_command_trains_the_winner(command):
    Path("space.toml").write_text('hidden = [[2], [3, 3]]\nschedule = ["boltzmann", "geometric"]\n')
    found = command.json(
        "search --task cartpole --method anneal --sampler grid --space space.toml --epochs 2"
    )
    assert found["trials"] == 4
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{found['study']}")
    tried = {(trial.params["hidden"], trial.params["schedule"]) for trial in study.trials}
    assert tried == set(itertools.product(["[2]", "[3, 3]"], ["boltzmann", "geometric"]))
    assert "Parameter importances" in Path(found["report"]).read_text()
    again = command.json(*shlex.split(found["command"])[1:])
    assert evo.load(again["run"]) == evo.load(found["run"])
    assert again["test"] == found["test"]


def test_random_search_never_repeats():
    found = evo.search("cartpole", sampler="random", trials=50, space=SPACE, jobs=1, **SMALL)
    assert len({str(trial.settings) for trial in found.trials}) == len(found.trials) == 6


@pytest.mark.parametrize("sampler", ["random", "optuna"])
def test_jobs_and_resuming_change_nothing(sampler, monkeypatch):
    settings = {"sampler": sampler, "trials": 16, "space": SPACE, **SMALL}
    whole = evo.search("cartpole", "es", jobs=2, **settings)
    assert sampler != "optuna" or {trial.state for trial in whole.trials} == {"complete", "pruned"}
    next_batch = trials.next_batch

    def dying(search, *rest):
        if search.done:
            raise KeyboardInterrupt
        return next_batch(search, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trials, "next_batch", dying)
        evo.search("cartpole", "es", jobs=1, out="stopped", **settings)
    resumed = evo.resume_search("stopped", jobs=1)
    assert (resumed.trials, resumed.winner.policy) == (whole.trials, whole.winner.policy)


@pytest.mark.parametrize("method", evo.optimizers.METHODS)
def test_every_method_has_a_default_space(method):
    found = evo.search("cartpole", method, trials=2, epochs=1, jobs=1)
    assert {trial.state for trial in found.trials} == {"complete"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stepp = [1]", "Did you mean 'step'?"),
        ("step = [-1]", "greater than 0"),
        ("step = []", "at least 1"),
        ("step = {low = 2, high = 1}", "below high"),
        ("seed = [1, 2]", "same for all"),
        ("step = ", "not valid TOML"),
        ("", "empty"),
    ],
)
def test_bad_spaces_are_refused(command, text, cause):
    Path("space.toml").write_text(text)
    assert cause in command.refusal("search --task cartpole --space space.toml")
    assert not Path("runs").exists()
