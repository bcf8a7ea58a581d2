import gc
import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

from evo import cli
from evo.errors import InputError

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_charts(monkeypatch):
    """Drawing takes longer than a small training, so tests about other things skip it."""
    from evo.reports import files

    monkeypatch.setattr(files, "render", lambda chart, formats: dict.fromkeys(formats, b""))


@pytest.fixture
def command(capsys):
    return Command(capsys)


class Command:
    """Runs `evo` in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *words, status=0):
        words = words[0].split() + [str(word) for word in words[1:]]
        self.capsys.readouterr()
        actual = cli.run(words)
        printed = self.capsys.readouterr()
        assert actual == status, printed.err
        return printed

    def json(self, *words):
        return json.loads(self(*words, "--json").out, parse_constant=pytest.fail)

    def refusal(self, *words):
        printed = self(*words, status=2)
        assert printed.out == ""
        (line,) = [line for line in printed.err.splitlines() if not line.startswith("Compiling")]
        return line

    @staticmethod
    def start(line):
        """In a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # A shell's background job ignores Ctrl-C, and its children would too.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return subprocess.Popen([sys.executable, "-m", "evo", *line.split()], **pipes)


@pytest.fixture(scope="session")
def chromium():
    """The module `evo.support.browser`, if it can work here."""
    try:
        from evo.support import browser

        browser.find_browser()
    except InputError as error:
        pytest.skip(str(error))
    return browser


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("needs_card") else _without_skips(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips((yield))


def _without_skips(report):
    """CI installs all that the tests need but a card, so there a skip is a fault."""
    if report.skipped and os.environ.get("EVO_TESTS_MUST_RUN"):
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report


def pytest_collection_finish():
    """Compiling leaves millions of objects behind, which every collection would walk again."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The large games take long to compile, so each stays with one worker, and they go first."""
    games = {"battler": "battler", "lineup": "battler", "combat": "combat", "tanks": "tanks"}

    def game_of(item):
        return next((games[word] for word in games if word in item.nodeid), None)

    items.sort(key=lambda item: game_of(item) is None)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(game_of(item) or item.path.stem))
