import csv
import shlex
import shutil
from pathlib import Path

import pytest

import evo
from evo.studies.experiments import plan
from evo.tasks import study_files

STUDY = """
tasks = ["cartpole"]
seeds = 3
budget = { epochs = 4 }
settings = { test_episodes = 30, validation_episodes = 10, population = 8, target = 501 }
[methods]
cold = { method = "anneal", t0 = 0 }
baseline = {}
[published]
cold = [1, 2, 3]
baseline = [2, 3, 5]
"""


def test_a_study_counts_runs_resumes_and_ignores_jobs(command, request):
    Path("study.toml").write_text(STUDY)
    whole = command.json("study study.toml --jobs 2 --out whole")
    assert [(pair["a"], pair["b"], pair["n"]) for pair in whole["pairs"]] == [
        ("cold", "baseline", 3)
    ]
    assert all(
        text in Path(whole["report"]).read_text()
        for text in ("IQM", "Learning curves", "published")
    )
    request.getfixturevalue("no_charts")
    with Path("whole/scores.csv").open() as file:
        row = next(csv.DictReader(file))
    first = evo.training.folder.RunFolder("whole/runs/1-cartpole/1-cold/seed-1")
    assert command.json(*shlex.split(first.settings().command)[1:])["test"]["mean"] == float(
        row["score"]
    )

    shutil.copytree("whole", "stopped")
    shutil.rmtree("stopped/runs/1-cartpole/2-baseline")
    Path("stopped/runs/1-cartpole/1-cold/seed-2/result.json").unlink()
    resumed = command("resume stopped --jobs 1")
    assert resumed.err.count("runs done") == 4
    assert Path("stopped/scores.csv").read_text() == Path("whole/scores.csv").read_text()


@pytest.mark.parametrize("name", study_files())
def test_built_in_studies_are_valid(name):
    study = plan.read_study(name)
    jobs = list(
        plan.jobs_of(study, [evo.tasks.load(task.name, task.options) for task in study.tasks])
    )
    assert len({job.folder for job in jobs}) == len(study.tasks) * len(study.methods) * len(
        study.seeds
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seeds = 3", "seed = 3", "Did you mean 'seeds'?"),
        ("seeds = 3", "seeds = 1", "at least 2"),
        ("seeds = 3", "seeds = [1, 1]", "twice"),
        ("t0 = 0", "t = 0", "Did you mean 't0'?"),
        ("cartpole", "cartpol", "Did you mean 'cartpole'?"),
    ],
)
def test_bad_studies_are_refused_before_any_training(command, old, new, cause):
    Path("study.toml").write_text(STUDY.replace(old, new))
    assert cause in command.refusal("study study.toml")
    assert not Path("runs").exists()
