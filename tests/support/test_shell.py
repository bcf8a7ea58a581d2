import html
import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import evo
from evo.support import shell
from evo.support.extras import needing_extra

pytestmark = pytest.mark.usefixtures("no_charts")

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = (
    "--epochs 1 --steps 20000 --population 4 --tune validation_episodes=4 --tune test_episodes=4"
)
WORDS = ["plain", "my runs\\", "it's", 'map={"a": "b"}', "4,4", "%A% & $b", Path("-x")]


QUOTED = r"""
cmd "/a b/py" -m m plain "my runs\\" "it's" "map={""a"": ""b""}" "4,4" ""^%"A"^%" & $b" ./-x
pwsh & '/a b/py' -m m plain 'my runs\' 'it''s' 'map={"a": "b"}' '4,4' '%A% & $b' ./-x
powershell & '/a b/py' -m m plain 'my runs\' 'it''s' 'map={\"a\": \"b\"}' '4,4' '%A% & $b' ./-x
"""


@pytest.mark.parametrize("row", QUOTED.strip().splitlines(), ids=lambda row: row.split()[0])
def test_the_shells_of_windows_get_their_own_quoting(row, monkeypatch):
    name, _, expected = row.partition(" ")
    monkeypatch.setattr(shell, "users_shell", lambda: name)
    monkeypatch.setattr(sys, "executable", "/a b/py")
    assert shell.python_command("m", *WORDS) == expected


def test_words_arrive_whole_through_a_real_shell():
    Path("echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    arrived = subprocess.check_output(shell.python_command("echo", *WORDS), shell=True)
    assert json.loads(arrived) == [*WORDS[:-1], "./-x"]


def test_the_program_is_named_as_the_shell_will_find_it(monkeypatch):
    ours, theirs = Path(".venv/bin").absolute(), Path("other").absolute()
    for folder in (ours, theirs):
        folder.mkdir(parents=True)
        (folder / "evo").touch(0o755)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(ours))
    for path, expected in [
        ([], ".venv/bin/evo"),
        ([theirs, ours], ".venv/bin/evo"),
        ([ours], "evo"),
    ]:
        monkeypatch.setenv("PATH", os.pathsep.join(map(str, path)))
        assert shell.evo_command("tasks") == f"{expected} tasks"
    (ours / "evo").unlink()
    assert shell.evo_command("tasks").endswith(" -m evo tasks")


def test_a_reports_command_runs_without_evo_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    run = evo.anneal("cartpole", epochs=1)
    line = re.search("<dt>Command</dt><dd>(.*)</dd>", run.folder.report.read_text("utf-8"))[1]
    subprocess.run(f"{html.unescape(line)} --out again", shell=True, check=True)
    assert evo.load("again") == run.policy
    assert run.folder.settings().command.startswith("evo anneal")


@pytest.mark.parametrize(
    "task",
    [
        "cartpole",
        "gym:Pendulum-v1",
        f"{EXAMPLES}/plain_game.py:Catch",
        f"{EXAMPLES}/function.py:fit",
    ],
    ids=["built-in", "continuous", "own", "function"],
)
def test_the_commands_that_follow_a_run_are_accepted(command, task):
    line = (f"evolve {SMALL} --task", task, "--out", "my  run")
    next_line = command(*line).out.partition("Next:")[2]
    assert command.json(*shlex.split(next_line)[1:])
    resume = command.refusal(*line).partition("go on with:")[2]
    assert command.json(*shlex.split(resume)[1:])["run"] == "my  run"


def test_a_missing_extra_is_installed_into_this_python():
    with pytest.raises(evo.InputError) as refusal, needing_extra("gym"):
        raise ModuleNotFoundError(name="gymnasium")
    assert str(refusal.value).endswith(" -m pip install 'gymnasium>=1.3'")
