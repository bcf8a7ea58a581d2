"""The command line's short cuts change nothing but the time."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import evo
from evo.reports import files

SMALL_RUN = "evolve --task cartpole --method cmaes --epochs 2 --out run"
LOGGING_TASK = """
log = open("calls.log", "w")

def peak(x):
    log.write("called\\n")
    print("noise")
    return -float(x @ x)
"""


@pytest.mark.parametrize("flag", ["", "--json"])
def test_findings_come_before_the_charts_and_json_after_them(command, capsys, monkeypatch, flag):
    before_charts = []

    def render(chart, formats):
        before_charts.append(capsys.readouterr().out)
        return dict.fromkeys(formats, b"")

    monkeypatch.setattr(files, "render", render)
    after_charts = command(f"{SMALL_RUN} {flag}").out
    if flag:
        assert not any(before_charts)
        assert Path(json.loads(after_charts)["report"]).exists()
    else:
        assert before_charts[0].startswith("In new games")
        assert "this run" in before_charts[0]
        assert [line.split()[0] for line in after_charts.splitlines()] == ["Report:", "Next:"]


def test_a_run_does_without_scipy_stats_and_draws_the_same_charts():
    code = (
        f"import sys, evo.cli; evo.cli.run({SMALL_RUN.split()})\n"
        "assert 'scipy.stats' not in sys.modules\n"
        "import scipy.stats"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("In new games")
    run = evo.evolve("cartpole", "cmaes", epochs=2)
    by_command, by_api = (
        {chart.name: chart.read_bytes() for chart in folder.glob("figures/*.png")}
        for folder in (Path("run"), run.path)
    )
    assert len(by_api) == 2
    assert by_command == by_api


def test_a_closed_pipe_does_not_cost_the_report(command):
    with command.start(SMALL_RUN) as process:
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()
    assert Path("run/report.html").exists()


def test_a_file_that_a_task_leaves_open_is_flushed(command):
    Path("task.py").write_text(LOGGING_TASK)
    process = command.start("evolve --task task.py:peak --set size=2 --epochs 2 --jobs 1")
    output, notes = process.communicate()
    assert process.returncode == 0, notes
    assert "noise" not in output
    assert Path("calls.log").read_text().count("called") == notes.count("noise") > 0
