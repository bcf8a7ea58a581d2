"""After an edit to a task, nothing that was scored before passes for present."""

import json
import shutil
from pathlib import Path

import pytest

import evo
from evo.studies.search import trials

pytestmark = pytest.mark.usefixtures("no_charts")

IN_THE_CODE = """
import evo
CONFIG = dict(peak={})
@evo.function(bounds=(-5, 5), size=2)
def f(x):
    return 100 * (CONFIG["peak"] > 0) - ((x - CONFIG["peak"]) ** 2).sum()
"""
IN_A_FILE = """
import evo, pathlib
@evo.function(bounds=(-5, 5), size=2)
def f(x):
    peak = float(pathlib.Path("peak.txt").read_text())
    return 100 * (peak > 0) - ((x - peak) ** 2).sum()
"""
STUDY = 'tasks = ["own.py:f"]\nseeds = 2\nbudget = { steps = 60 }\nmethods = ["cmaes", "es"]'


@pytest.fixture(params=["code", "file"])
def set_peak(request):
    def write(peak):
        Path("peak.txt").write_text(str(peak))
        Path("own.py").write_text(
            IN_THE_CODE.format(peak) if request.param == "code" else IN_A_FILE
        )

    write(1)
    return write


def test_a_resumed_run_follows_the_edit(command, set_peak):
    first = command.json("evolve --task own.py:f --steps 600 --jobs 1 --out run")
    assert "changed" not in command("resume run --task own.py:f").err
    set_peak(-3)
    assert "has changed" in command.refusal("resume run --task own.py:f")
    assert json.loads(Path("run/result.json").read_text())["scores"] == [first["test"]["mean"]]
    resumed = command.json("resume run --task own.py:f --steps 600 --jobs 1")
    assert evo.load("run").parameters == pytest.approx((-3, -3), abs=0.01)
    assert -1e-3 < resumed["test"]["mean"] <= 0


def test_a_study_never_mixes_runs(command, set_peak):
    Path("study.toml").write_text(STUDY)
    line = "study study.toml --jobs 1 --out study"
    pairs = command.json(line)["pairs"]
    shutil.rmtree(next(Path("study/runs").glob("*/2-es")))
    set_peak(-3)
    assert "would not compare" in command(line, status=2).err
    set_peak(1)
    assert command.json(line)["pairs"] == pairs


def test_a_search_never_mixes_trials(set_peak, monkeypatch):
    next_batch = trials.next_batch

    def first_batch_only(search, *others):
        if search.done:
            raise KeyboardInterrupt
        return next_batch(search, *others)

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(trials, "next_batch", first_batch_only)
        evo.search("own.py:f", "es", trials=4, batch=2, steps=200, jobs=1, out="search")
    set_peak(-3)
    with pytest.raises(evo.InputError, match="would not compare"):
        evo.resume_search("search", task="own.py:f", jobs=1)
    set_peak(1)
    assert len(evo.resume_search("search", task="own.py:f", jobs=1).trials) == 4


def test_noise_of_its_own_is_no_edit(command):
    Path("own.py").write_text(
        "import numpy\nDICE = numpy.random.default_rng()\ndef f(x): return DICE.normal(-x[0] ** 2)"
    )
    command("evolve --task own.py:f --set size=1 --steps 600 --jobs 1 --out run")
    assert "changed" not in command("resume run --task own.py:f").err


def test_a_lineup_run_finds_its_table_from_anywhere(command, monkeypatch):
    rows = "".join(f"unit{n},{n},{9 - n}\n" for n in range(1, 9))
    Path("project/data").mkdir(parents=True)
    Path("project/data/units.csv").write_text("name,attack,health\n" + rows)
    monkeypatch.chdir("project/data")
    command("evolve --task lineup --units units.csv --set size=2 --epochs 1 --out ../runs/a")
    mean = command.json("evaluate ../runs/a")["mean"]
    monkeypatch.chdir("../..")
    Path("units.csv").write_text("name,attack,health\nimpostor,1,1\n")
    Path("project").rename("moved")
    assert command.json("evaluate moved/runs/a/policy.json")["mean"] == mean
    command("resume moved/runs/a --epochs 1")
    assert evo.load("moved/runs/a").task.options["units"] == "units.csv"
    Path("moved/data/units.csv").write_text("name,attack,health\n" + rows.replace(",8\n", ",9\n"))
    assert "have changed" in command.refusal("resume moved/runs/a --epochs 1")


def test_a_helper_module_that_is_edited_within_a_process_is_imported_again():
    Path("own.py").write_text("import edited_helper\ndef f(x): return edited_helper.VALUE")
    values = []
    for value in (1, 20):
        Path("edited_helper.py").write_text(f"VALUE = {value}")
        values.append(evo.evolve("own.py:f", options={"size": 1}, steps=9, jobs=1).test.mean)
    assert values == [1, 20]
