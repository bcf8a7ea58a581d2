"""Power cuts and Windows' held files, imitated at the system calls."""

import os
from pathlib import Path

import pytest

import evo
from evo.support import disk
from evo.training import runner
from evo.training.folder import RunFolder

pytestmark = pytest.mark.usefixtures("no_charts")

SMALL = {"epochs": 6, "target": 501, "test_episodes": 4, "validation_episodes": 4}


@pytest.fixture(autouse=True)
def checkpoint_every_epoch(monkeypatch):
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", -1)


@pytest.fixture
def hold(monkeypatch):
    """Takes a test of a path. Such a file can be read, but not written, replaced or moved."""

    def install(is_held):
        def guard(method, touched):
            original = getattr(Path, method)

            def guarded(path, *arguments, **keywords):
                for own in touched(path, *arguments, **keywords):
                    if own.exists() and is_held(own):
                        raise PermissionError(13, "Permission denied", str(own))
                return original(path, *arguments, **keywords)

            monkeypatch.setattr(Path, method, guarded)

        guard("open", lambda path, mode="r", *_, **__: [path] * ("a" in mode))
        guard("replace", lambda path, target: [path, target])
        guard("rename", lambda path, target: [path])

    return install


def epoch_numbers(run):
    return [row["epoch"] for row in RunFolder(run).epochs()]


def test_a_checkpoint_and_its_history_are_on_the_disk_before_they_count(monkeypatch):
    synced_sizes, unsynced_folders, replaced, replace = {}, set(), [], os.replace

    def sync(descriptor):
        status = os.fstat(descriptor)
        synced_sizes[status.st_ino] = status.st_size
        unsynced_folders.discard(status.st_ino)

    def is_synced(path):
        return synced_sizes.get(path.stat().st_ino) == path.stat().st_size

    def checked_replace(source, target):
        source, target = Path(source), Path(target)
        if target.suffix in (".npz", ".json") and "run" in target.parts:
            assert is_synced(source)
            assert target.suffix == ".json" or is_synced(target.with_name("history.csv"))
            unsynced_folders.add(target.parent.stat().st_ino)
            replaced.append(target.name)
            synced_sizes.pop(source.stat().st_ino)  # Its number may be used again.
        replace(source, target)

    def after_epoch(epoch):
        assert not unsynced_folders
        assert Path().stat().st_ino in synced_sizes

    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr(os, "replace", checked_replace)
    evo.anneal("cartpole", out="run", callbacks=[after_epoch], **SMALL)
    assert replaced.count("checkpoint.npz") == 8
    assert "result.json" in replaced
    assert not unsynced_folders
    synced_sizes.clear()
    evo.report("run")
    assert synced_sizes == {}


def test_files_that_are_held_for_a_moment_do_not_end_a_run(hold):
    whole, attempts = evo.anneal("cartpole", **SMALL), {}

    def is_held(path):
        attempts[path] = attempts.get(path, 0) + 1
        return attempts[path] <= 3

    hold(is_held)
    assert evo.anneal("cartpole", out="run", **SMALL).policy == whole.policy
    assert epoch_numbers("run") == [1, 2, 3, 4, 5, 6]
    assert attempts[Path("run/checkpoint.npz")] > 3


def test_a_history_that_stays_open_in_a_spreadsheet_loses_no_row(hold):
    held = set()
    hold(held.__contains__)
    evo.anneal(
        "cartpole", out="run", callbacks=[lambda _: held.add(Path("run/history.csv"))], **SMALL
    )
    assert epoch_numbers("run") == [1, 2, 3, 4, 5, 6]
    evo.resume("run", epochs=2)
    assert Path("run/history.csv").read_bytes().count(b"\n") == 1
    held.clear()
    evo.resume("run")
    assert not Path("run/history.csv.new").exists()
    assert epoch_numbers("run") == [1, 2, 3, 4, 5, 6, 7, 8]


def test_another_file_that_stays_held_is_named(hold, command, monkeypatch):
    run = evo.anneal("cartpole", **SMALL)
    monkeypatch.setattr(disk, "PATIENCE_SECONDS", 0.1)
    hold(lambda path: path == run.folder.report)
    assert "report.html. If another program" in command("report", run.path, status=1).err
