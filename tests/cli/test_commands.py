import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import evo


def test_anneal_prints_the_contract_and_writes_a_report(command):
    printed = command.json("anneal --task cartpole --seed 1")
    assert printed["test"]["mean"] >= 475
    assert printed["test"].keys() == {"mean", "std", "episodes"}
    assert printed["steps"] > 0 < printed["seconds"]
    assert Path(printed["policy"]).parent == Path(printed["run"])
    report = Path(printed["report"])
    page = report.read_text()
    assert page.count("<img") == 3
    assert "http" not in page
    report.unlink()
    command("report", printed["run"])
    assert "Held-out score" in report.read_text()


def test_the_summary_shows_the_published_players_and_a_command_that_repeats_it(command, no_charts):
    printed = command("anneal --task dino --epochs 3 --hidden 3 --no-bias --set observations=paper")
    assert all(word in printed.out for word in ("paper-net", "paper-tree", "interval", "Next"))
    assert "epoch 1" in printed.err
    line = json.loads(Path("runs/dino-anneal/config.json").read_text())["command"]
    command(*shlex.split(line)[1:])
    assert evo.load("runs/dino-anneal") == evo.load("runs/dino-anneal-2")


def test_evaluate_scores_a_built_in_player(command):
    printed = command.json("evaluate paper-net --task dino --episodes 200")
    assert printed["mean"] == pytest.approx(3346, abs=60)
    assert (printed["mean"], printed["std"]) == (
        np.mean(printed["scores"]),
        np.std(printed["scores"]),
    )
    assert command.json("evaluate paper-net --episodes 1")["scores"] == printed["scores"][:1]


def test_tasks_are_listed_and_described(command):
    assert "cartpole" in command("tasks").out
    assert "paper-tree" in command("tasks dino").out


def test_help_imports_nothing_heavy():
    code = "import sys, evo.cli; evo.cli.run(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("anneal --task dnio", "Did you mean 'dino'?"),
        ("aneal", "anneal"),
        ("anneal", "--task"),
        ("anneal --task dino --schedule geometrik", "Did you mean 'geometric'?"),
        ("anneal --task dino --preset papr", "Did you mean 'paper'?"),
        ("anneal --task dino --objective mean_std", "Did you mean 'mean-std'?"),
        ("anneal --task dino --set observation=full", "Did you mean 'observations'?"),
        ("anneal --task dino --set observations", "KEY=VALUE"),
        ("anneal --task dino --tune fal=3", "Did you mean 'fall'?"),
        ("anneal --task dino --tune jobs=x", "jobs"),
        ("anneal --task dino --epochs 0", "epochs"),
        ("anneal --task dino --epochs many", "--epochs"),
        ("anneal --task dino --time soon", "90s"),
        ("anneal --task dino --seed -1", "seed"),
        ("anneal --task dino --jobs 0", "jobs"),
        ("anneal --task dino --t0 nan", "t0"),
        ("anneal --task dino --alpha 0.5", "has no alpha"),
        ("anneal --task dino --hidden 4,x", "--hidden"),
        ("anneal --task dino --hidden 4,-1", "hidden"),
        ("anneal --task dino --hidden 100000,100000", "limit"),
        ("anneal --task dino --population 100000 --episodes 1000", "games"),
        ("anneal --task dino --init paper-tree", "cannot start from a tree"),
        ("evaluate paper-nut", "Did you mean 'paper-net'?"),
        ("evaluate runs/none", "no run folder"),
        ("evaluate paper-net --episodes 0", "episodes"),
        ("resume nowhere", "not a run folder"),
        ("report nowhere", "not a run folder"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(command, line, cause):
    assert cause in command.refusal(line)
    assert not list(Path().iterdir())


def test_an_existing_folder_is_never_overwritten(command):
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    for out in ("mine", "mine/notes.txt"):
        assert "exists already" in command.refusal("anneal --task cartpole --out", out)
    assert [path.read_text() for path in Path("mine").iterdir()] == ["keep"]


@pytest.mark.parametrize(
    ("player", "old", "new", "cause"),
    [
        ("paper-net", "\n}", "", "damaged"),
        ("paper-net", '"format": 2', '"format": 99', "upgrade evo"),
        ("paper-net", "-503.19814273", "NaN", "finite"),
        ("paper-net", "-503.19814273,", "", "need 8 parameters"),
        ("paper-net", '"speed"', '"pace"', "no 'pace'"),
        ("paper-net", '"version": 1', '"version": 7', "version 7"),
        ("paper-net", '"dino"', '"cartpole"', "does not fit"),
        ("paper-tree", '"parameters": [\n  4.0', '"parameters": [\n  40.0', "does not list"),
    ],
)
def test_damaged_and_mismatched_policies_are_refused(command, player, old, new, cause):
    path = Path("policy.json")
    evo.load(player).save(path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert cause in command.refusal("evaluate policy.json")
