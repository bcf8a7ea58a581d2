import csv
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import evo
from evo.support.seeds import SPAN, Purpose, episode_seeds
from evo.training import runner
from evo.training.folder import RunFolder
from evo.training.objectives import fitness

pytestmark = pytest.mark.usefixtures("no_charts")

SMALL = {"steps": 100_000_000, "seed": 3, "test_episodes": 50, "validation_episodes": 32}


def history(run):
    with (Path(run) / "history.csv").open() as file:
        return [row | {"seconds": None} for row in csv.DictReader(file)]


def policy_bytes(run):
    return (Path(run) / "policy.json").read_bytes()


def stop_at(number):
    def callback(epoch):
        if epoch.epoch == number:
            raise KeyboardInterrupt

    return callback


def test_the_seed_alone_decides_the_policy():
    one, two = (evo.anneal("dino", jobs=jobs, **SMALL).path for jobs in (1, 2))
    other = evo.anneal("dino", **SMALL | {"seed": 4}).path
    assert policy_bytes(one) == policy_bytes(two) != policy_bytes(other)


def test_a_run_stopped_after_every_few_epochs_ends_the_same(monkeypatch):
    whole = evo.anneal("dino", **SMALL)
    assert {row["stage"] for row in history(whole.path)} >= {"1", "2", "3"}
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        evo.anneal("dino", out="stopped", callbacks=[stop_at(1)], **SMALL)
    for epoch in range(2, whole.result.epochs, max(whole.result.epochs // 15, 1)):
        with pytest.raises(KeyboardInterrupt):
            evo.resume("stopped", callbacks=[stop_at(epoch)])
        with Path("stopped/history.csv").open("a") as file:
            file.write("999,1,rows written just before a crash\n99")
    resumed = evo.resume("stopped")
    assert policy_bytes("stopped") == policy_bytes(whole.path)
    assert history("stopped") == history(whole.path)
    assert resumed.result.scores == whole.result.scores


def has_saved_a_good_player(run):
    rows = history(run) if (run / "history.csv").exists() else []
    return any(float(row["best"] or 0) > 200 for row in rows)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("whole")
    return policy_bytes(evo.anneal("dino", steps=300_000_000, test_episodes=20, out=out).path)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_leaves_a_policy_and_a_run_that_resumes(command, undisturbed, stop, status):
    line = "anneal --task dino --steps 300000000 --tune test_episodes=20"
    process = command.start(f"{line} --jobs 1 --out stopped")
    while not has_saved_a_good_player(Path("stopped")) and process.poll() is None:
        time.sleep(0.01)
    assert "Another process" in command.refusal("resume stopped")
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert evo.evaluate("stopped", episodes=20).summary.mean > 100
    command("resume stopped")
    assert policy_bytes("stopped") == undisturbed


def test_resume_extends_a_finished_run_and_otherwise_leaves_it():
    run = evo.anneal("cartpole")
    assert evo.resume(run.path).result == run.result
    assert evo.resume(run.path, epochs=5).result.epochs == run.result.epochs + 5
    assert len(history(run.path)) == run.result.epochs + 5


def test_a_users_schedule_is_followed_and_needed_again():
    def cooling(k):
        return 50 / (k + 1)

    run = evo.anneal("cartpole", schedule=cooling, epochs=2)
    assert [float(row["temperature"]) for row in history(run.path)] == [50, 25]
    with pytest.raises(evo.InputError, match="Pass it again"):
        evo.resume(run.path, epochs=1)
    with pytest.raises(evo.InputError, match="not the schedule"):
        evo.resume(run.path, epochs=1, schedule=lambda k: 1.0)
    assert evo.resume(run.path, epochs=1, schedule=cooling).result.epochs == 3


def test_init_grows_the_player_and_never_ends_below_it():
    run = evo.anneal("dino", init="paper-net", hidden=(4, 4), epochs=1, step=10, test_episodes=200)
    assert run.policy.parts["act"].shape[1:] == (4, 4, 3)
    assert run.test.mean == pytest.approx(np.mean(run.result.rivals["paper-net"]), rel=0.01)


def test_the_paper_preset_is_the_papers():
    run = evo.anneal("dino", preset="paper", epochs=2, test_episodes=10)
    network, (stage,) = run.policy.parts["act"], run.folder.settings().stages
    assert (network.shape, network.size, stage.episodes) == ((3, 2, 1), 8, 15)
    assert [float(row["temperature"]) for row in history(run.path)] == [200, 200 / 1.003]


def test_the_clock_and_the_target_end_a_run():
    assert 0.2 <= evo.anneal("dino", time="0.2s", test_episodes=10).result.seconds < 5
    run = evo.anneal("dino", target=400, test_episodes=10)
    assert run.result.steps < 1e9
    assert float(history(run.path)[-1]["best"]) >= 400


@pytest.mark.parametrize("name", ["config.json", "checkpoint.npz"])
def test_files_cut_short_are_named(name):
    path = evo.anneal("cartpole", epochs=1).path
    content = (path / name).read_bytes()
    for length in (0, 10, len(content) // 2):
        (path / name).write_bytes(content[:length])
        with pytest.raises(evo.InputError, match=f"{name} is damaged"):
            evo.resume(path)


def test_an_empty_folder_may_take_a_run():
    Path("empty").mkdir()
    assert evo.anneal("cartpole", epochs=1, out="empty").policy == evo.load("empty")
    assert RunFolder("empty").settings().budget.epochs == 1


def test_the_purposes_share_no_seed():
    for purpose in Purpose:
        seeds = episode_seeds(purpose, 2**62, 100, skip=SPAN - 50)
        assert set(seeds // SPAN) == {purpose}
        assert len(set(seeds)) == 100


def test_objectives_rank_failures_last():
    scores = np.array([[1.0, 3.0], [np.nan, 9.0], [np.inf, 9.0]])
    assert fitness(scores, "mean-std").tolist() == [1, -np.inf, -np.inf]
    assert fitness(scores, "worst").tolist() == [1, -np.inf, -np.inf]


def test_a_stalled_search_starts_anew_and_keeps_its_champion():
    epochs = []
    stuck = {"step": 1e-9, "patience": 3, "epochs": 40, "validation_episodes": 2, "target": 501}
    evo.evolve("cartpole", "climb", callbacks=[epochs.append], seed=2, **stuck)
    scores = [epoch.best for epoch in epochs]
    assert scores == sorted(scores)
    assert scores[-1] > scores[0]
