"""Learning curves, tasks and repeats: the unit of a test is what is independent."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evo

pytestmark = pytest.mark.usefixtures("no_charts")


@pytest.fixture(autouse=True)
def among_results(in_empty_folder):
    shutil.copytree(Path(__file__).parents[1] / "data/results", ".", dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("line", "n", "winner", "p"),
    [
        ("curves_noseed.csv", 3, None, 0.587),
        ("curves_noseed.csv --at mean", 3, None, 0.567),
        ("curves_seed.csv --unpaired", 3, None, 0.587),
        ("metric_rows.csv --where metric=coverage", 8, "good", 0),
        ("metric_rows.csv --where Metric=ERROR --lower-is-better", 8, "good", 0),
        ("dataset_name.csv", 8, "new", 2**-7),
        ("suite_game.csv", 36, "steady", 0),
        ("task_first.json --across tasks", 3, None, 0.75),
        ("hidden.xlsx", 8, "a", 0),
        ("wins.csv ties.csv", 1000, None, 0.225),
    ],
)
def test_the_verdict_rests_on_the_independent_units(command, line, n, winner, p):
    pair = command.json(f"compare {line}")["pairs"][0]
    assert (pair["n"], pair["winner"], pair["holm_p"]) == (n, winner, pytest.approx(p, abs=1e-3))


@pytest.mark.parametrize(
    ("line", "means"),
    [
        ("board_quick.csv board_slow.csv", [80, 100]),
        ("board_quick.csv board_slow.csv --at 1200", [50.6, 10]),
        ("wandb_wide.csv", [8, 10]),
        ("a.monitor.csv b.monitor.csv", [13, 22.4]),
        ("trials_short.csv trials_long.csv", [0.76, 0.88]),
        ("trials_short.csv trials_long.csv --lower-is-better --at 1", [0.7, 0.71]),
    ],
)
def test_single_runs_get_no_test(command, line, means):
    printed = command.json(f"compare {line}")
    assert list(printed["means"].values()) == pytest.approx(means)
    assert [(p["n"], p["t_p"], p["winner"]) for p in printed["pairs"]] == [(1, None, None)]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("metric_rows.csv", "--where metric=coverage"),
        ("metric_rows.csv --where metric=eror", "Did you mean 'error'?"),
        ("task_first.json", "--across tasks"),
        ("a.monitor.csv", "one method"),
        ("formula.xlsx", "no saved values"),
        ("curves_seed.csv --at 1e9", "--at 30000 or less"),
        ("curves_seed.csv --at soon", "last, mean or a step"),
        ("suite_game.csv --normalize ours.csv", "'task'"),
    ],
)
def test_what_is_unclear_is_refused_with_its_flag(command, line, remedy):
    assert remedy in command.refusal(f"compare {line}")


def test_the_first_line_tells_the_unit(command):
    first = command("compare suite_game.csv").out.splitlines()[0]
    assert first.endswith("The unit is the run, and each has 3 runs on each of 12 tasks.")


def curves(runs=4, steps=20, tasks=("",)):
    rng = np.random.default_rng(0)
    rows = [
        (method, task, seed, 100 * step, level * (1 - 0.8**step) + rng.normal(0, 0.1))
        for method in ("a", "b")
        for task in tasks
        for seed, level in enumerate(rng.normal(10, 2, runs))
        for step in range(1, steps + 1)
    ]
    frame = pd.DataFrame(rows, columns=["method", "env", "seed", "step", "reward"])
    return frame if tasks[0] else frame.drop(columns="env")


def last_values(frame):
    return frame[frame["step"] == frame["step"].max()].groupby("method")["reward"].agg(list)


def as_files(frame):
    for (method, seed), own in frame.groupby(["method", "seed"]):
        own[["step", "reward"]].to_csv(f"{method}_seed{seed}.csv", index=False)


def named(frame, form):
    names = [form.format(*key) for key in zip(frame["method"], frame["seed"], strict=True)]
    return frame.assign(run=names).drop(columns=["method", "seed"])


def spread(frame, column):
    keys = [name for name in frame if name not in (column, "reward")]
    return frame.pivot(index=keys, columns=column, values="reward")


LAYOUTS = {
    "episodes": lambda frame: [frame.assign(episode=frame["step"] // 100).drop(columns="step")],
    "random state": lambda frame: [frame.rename(columns={"seed": "random_state"})],
    "training steps": lambda frame: [frame.rename(columns={"step": "Training Steps"})],
    "seeds across": lambda frame: [spread(frame, "seed").add_prefix("seed_")],
    "names in run": lambda frame: [named(frame, "{}_seed{}")],
    **{
        form: lambda frame, form=form: [spread(named(frame, form), "run")]
        for form in ("{}_seed{}", "{}/seed_{}", "{} (seed {})", "{}_{}")
    },
    "long": lambda frame: [frame],
    "shuffled": lambda frame: [frame.sample(frac=1, random_state=0).sort_values("method")],
    "restarts": lambda frame: [frame.drop(columns="seed")],
    "wide": lambda frame: [frame.pivot(index=["seed", "step"], columns="method", values="reward")],
    "named runs": lambda frame: [
        frame.assign(method=frame["method"] + "-seed" + frame["seed"].astype(str)).drop(
            columns="seed"
        )
    ],
    "copies": lambda frame: [pd.concat([frame, frame.assign(seed=frame["seed"] + 9)])],
    "groups": lambda frame: as_files(frame) or ["a=a_seed*", "b=b_seed*"],
    "files": lambda frame: as_files(frame) or sorted(Path().glob("?_seed*")),
    "arrays": lambda frame: [
        {name: own["reward"].to_numpy().reshape(4, 1, -1) for name, own in frame.groupby("method")}
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_curves_in_any_layout_give_one_value_a_run(layout):
    frame = curves()
    (pair,) = evo.compare(*LAYOUTS[layout](frame), paired=False).pairs
    welch = stats.ttest_ind(*last_values(frame), equal_var=False)
    assert (pair.n, pair.t_p) == (4, pytest.approx(welch.pvalue))


def test_steps_as_columns_or_lists_are_read_when_told():
    frame = curves()
    spread(frame, "step").to_csv("wide.csv")
    spread(frame.query("seed == 0").drop(columns="seed"), "step").to_csv("single.csv")
    lists = {m: spread(own, "step").to_numpy().tolist() for m, own in frame.groupby("method")}
    Path("lists.json").write_text(json.dumps(lists))
    for path, runs in (("wide.csv", 4), ("lists.json", 4), ("single.csv", 1)):
        with pytest.raises(evo.InputError, match="--across steps"):
            evo.compare(path)
        scores = evo.compare(path, across="steps").samples[1].scores
        assert scores.tolist() == last_values(frame)["b"][:runs]


def test_a_grid_in_every_run_is_no_method():
    wide = spread(curves().rename(columns={"step": "t"}), "method")
    with pytest.raises(evo.InputError, match="--step-column t"):
        evo.compare(wide)
    assert evo.compare(wide, step_column="t").pairs[0].n == 4


def grid(**levels):
    frame = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    return frame.assign(accuracy=np.random.default_rng(0).normal(size=len(frame)))


@pytest.mark.parametrize("part", ["run", "episode"])
def test_a_setting_within_a_seed_is_not_pooled(part):
    frame = grid(method=["a", "b"], seed=range(4), lr=[0.1, 0.01])
    frame = frame.assign(score=frame.pop("accuracy") + 100 * frame["lr"], **{part: frame.index})
    with pytest.raises(evo.InputError, match=r"--where lr=0\.1.*--id"):
        evo.compare(frame)
    assert evo.compare(frame, where={"lr": 0.1}).pairs[0].n == 4


def test_folds_and_test_episodes_are_averaged_within_a_seed():
    frame = grid(model=["a", "b"], seed=range(3), fold=range(12))
    means = frame.groupby(["model", "seed"], as_index=False)["accuracy"].mean()
    by_seed = evo.compare(means)
    assert by_seed.report.lead.endswith("The unit is the seed, and each has 3 seeds.")
    for table in (frame, frame.rename(columns={"fold": "episode"})):
        for flags in ({}, {"id": "seed"}):
            (pair,) = evo.compare(table, **flags).pairs
            assert (pair.n, pair.t_p) == (3, pytest.approx(by_seed.pairs[0].t_p))


def test_summaries_are_no_tasks(command):
    Path("board.csv").write_text("Model,Params (B),ARC,Wino,Average\nA,7,4,6,5\nB,13,5,9,7\n")
    result = evo.compare("board.csv", across="tasks")
    assert list(result.tables["means"].index) == ["ARC", "Wino"]
    assert "summaries: Params (B), Average" in " ".join(result.report.findings)
    for header in ("mean,std,n", "loss,accuracy,time"):
        Path("other.csv").write_text(f"method,{header}\nA,1,0.5,5\nB,2,0.4,5\n")
        assert "--across" not in command.refusal("compare other.csv")


def test_an_unfinished_run_is_left_out():
    frame = curves()
    result = evo.compare(frame.query("method == 'a' or seed > 0 or step < 500"))
    assert result.samples[1].scores.tolist() == last_values(frame)["b"][1:]
    assert "Left out as unfinished" in " ".join(result.report.findings)
    ragged = frame.query("step <= 400 * (seed + 1)")
    with pytest.raises(evo.InputError, match="--at 400"):
        evo.compare(ragged)
    assert evo.compare(ragged, at=400).pairs[0].n == evo.compare(ragged, at="last").pairs[0].n == 4


def test_a_training_log_by_episode_is_one_curve():
    frame = curves(runs=1, steps=40).drop(columns="seed").rename(columns={"step": "episode"})
    assert evo.compare(frame).pairs[0].n == 1
    assert evo.compare(frame, episode_column="episode").pairs[0].n == 40


@pytest.mark.parametrize("keys", [["method", "seed", "step"], ["method", "step"], ["method"]])
def test_a_column_that_splits_the_rows_needs_a_role(keys):
    frame = curves(tasks=("near", "far")).rename(columns={"env": "arena"})
    frame["reward"] *= np.where(frame["arena"] == "far", 100, 1)
    frame = frame if "step" in keys else frame.query("step == 2000")
    with pytest.raises(evo.InputError, match="--where arena=near"):
        evo.compare(frame[[*keys, "arena", "reward"]])
    result = evo.compare(frame[[*keys, "arena", "reward"]], task_column="arena")
    assert result.tables["means"].shape == (2, 2)


@pytest.mark.parametrize(
    ("columns", "n"),
    [
        ({"seed": [0] * 5, "score": [4.1] * 5}, 1),
        ({"seed": [0] * 5, "run": range(5), "score": [4.1] * 5}, 1),
        ({"seed": [0] * 5, "run": range(5), "score": [4.1, 4.2, 4.3, 4.1, 4.4]}, 5),
        ({"seed": [0, 0, 1, 1], "fold": [0, 1, 0, 1], "score": [1.5, 2, 3, 5]}, 2),
        ({"seed": [0] * 4, "fold": range(4), "score": [1.5, 2, 3, 5]}, 4),
        ({"episode": [1000, 2000, 3000, 4000], "score": [1.5, 2, 3, 5]}, 1),
        ({"episode": range(99), "score": [4.1] * 99}, 1),
        ({"episode": range(99), "score": np.resize([0.123456, 0.7, 0.3, 0.9], 99)}, 4),
        ({"run": [1, 1, 2, 2], "seed": [7, 8, 7, 8], "score": [1.5, 2, 3, 5]}, 2),
        ({"train_seed": [1, 1, 2, 2], "eval_seed": [7, 8, 7, 8], "score": [1.5, 2, 3, 5]}, 2),
        ({"State": ["finished"] * 3 + ["crashed"], "score": [1.5, 2, 3, 0]}, 3),
    ],
)
def test_repeats_and_crashes_are_no_evidence(columns, n):
    ours = pd.DataFrame(columns)
    assert evo.compare({"a": ours, "b": ours.assign(score=ours["score"] * 2)}).pairs[0].n == n


def test_aggregates_need_scales_and_come_as_data_frames(command):
    scores = np.random.default_rng(0).uniform(0, 1, (2, 4, 3))
    highs = np.array([1, 10, 1000])
    raw = dict(zip("ab", scores * highs, strict=True))
    assert not evo.compare(raw).aggregates
    result = evo.compare(raw, normalize={str(task): (0, high) for task, high in enumerate(highs)})
    iqm = result.tables["aggregates"].set_index(["method", "aggregate"]).loc["a", "iqm"]
    assert iqm["value"] == pytest.approx(stats.trim_mean(scores[0], 0.25, axis=None))
    Path("scales.csv").write_text("Task;Low;High\n0;0;1\n1;0;10\n2;0;1000\n")
    printed = command.json("compare --normalize scales.csv", result.path.with_name("scores.csv"))
    assert printed["aggregates"]["a"]["iqm"]["value"] == pytest.approx(iqm["value"])
    assert printed["means"] == {}


TINY = {"epochs": 2, "population": 4, "validation_episodes": 4, "test_episodes": 4}


def test_runs_with_one_seed_are_one_and_unfinished_ones_none(command):
    for name, seed in {"a-1": 0, "a-2": 0, "a-3": 0, "b-1": 1, "b-2": 2, "b-3": 3}.items():
        evo.evolve("cartpole", seed=seed, out=name, **TINY)
    Path("b-3/result.json").unlink()
    result = evo.compare("a=a-*", "b=b-*", episodes=20)
    assert [len(sample.scores) for sample in result.samples] == [1, 2]
    assert result.pairs[0].holm_p is None
    assert "b-3" in " ".join(result.report.findings)
    assert "unfinished" in command.refusal("compare b-3")


def test_a_game_without_luck_is_one_episode():
    class Corridor:
        observations, actions = ("x",), ("left", "right")

        def reset(self, seed):
            return (0,)

        def step(self, action):
            return (0,), action, True

    run = evo.evolve(Corridor, jobs=1, **TINY)
    assert "all 4 episodes are the same game" in run.report.findings[0]
    lazy = run.policy.replace(parameters=(0.0,) * len(run.policy.parameters))
    (pair,) = evo.compare(run, lazy, task=Corridor, jobs=1).pairs
    assert (pair.n, pair.mean_difference, pair.winner) == (1, 1, None)


def test_seeds_trains_the_method_and_the_tree_again(command):
    run = evo.evolve("cartpole", seed=7, **TINY)
    printed = command.json("compare --seeds 3 --episodes 20 --jobs 1", run.path)
    assert (printed["unit"], printed["pairs"][0]["n"]) == ("run", 3)
    settings = [json.loads(path.read_text()) for path in run.path.glob("seeds/*/config.json")]
    assert {(own["method"], own["seed"]) for own in settings} == {
        (method, seed) for method in ("evolve", "baseline") for seed in (8, 9, 10)
    }


def test_a_study_of_several_tasks_from_a_mapping():
    tasks = [
        {"name": "cartpole", "label": name, "settings": {"hidden": [n]}}
        for n, name in enumerate("xy", 2)
    ]
    plan = {"tasks": tasks, "seeds": 2, "settings": TINY, "methods": ["es", "random"]}
    result = evo.study(plan, normalize=(0, 500), jobs=1)
    scores = result.tables["scores"].query("method == 'es'")["score"]
    assert result.aggregates["es"]["mean"]["value"] == pytest.approx(scores.mean() / 500)
    assert (list(result.pairs), len(result.overall)) == (["x", "y"], 1)
    written = pd.read_csv(result.path.with_name("curves.csv"))
    assert written.groupby(["method", "task", "seed"]).ngroups == 8
    again = evo.compare(result.path.parent)
    assert again.tables["means"].shape == (2, 2)
    assert (again.paired, again.pairs[0].holm_p) == (False, result.overall[0].holm_p)


def test_curves_that_follow_each_other_unnamed_get_no_verdict():
    rng, curve = np.random.default_rng(0), np.linspace(0, 100, 50)
    scores = np.concatenate([curve * gain + rng.normal(size=50) for gain in (1, 0.8, 0.6) * 2])
    frame = pd.DataFrame({"method": np.repeat(["a", "b"], 150), "reward": scores})
    with pytest.raises(evo.InputError, match="resembles the one before"):
        evo.compare(frame)
    assert evo.compare(frame.sample(frac=1, random_state=0)).pairs[0].n == 150


def logged(level, rng, runs=4):
    """Learning curves whose steps are as uneven as real ones."""
    steps = rng.integers(3000, 5000, (runs, 40)).cumsum(axis=1)
    scores = level * steps / 160_000 + rng.normal(size=steps.shape)
    return [pd.DataFrame({"step": x, "score": y}) for x, y in zip(steps, scores, strict=True)]


@pytest.mark.parametrize("join", [list, pd.concat], ids=["listed", "stacked"])
def test_each_curve_is_a_run_in_a_list_and_in_a_stack(join):
    rng = np.random.default_rng(0)
    curves = {"a": logged(50, rng), "b": logged(80, rng)}
    result = evo.compare({name: join(own) for name, own in curves.items()})
    for sample, own in zip(result.samples, curves.values(), strict=True):
        assert sample.scores == pytest.approx([curve["score"].iloc[-1] for curve in own])


def test_one_shuffled_curve_is_one_run():
    rng = np.random.default_rng(0)
    curves = {name: logged(50, rng, 1)[0].sample(frac=1, random_state=0) for name in "ab"}
    assert [len(own.scores) for own in evo.compare(curves).samples] == [1, 1]


def test_an_array_of_curves_is_not_taken_for_tasks():
    rng = np.random.default_rng(0)
    curves = {name: [own["score"].to_numpy() for own in logged(50, rng)] for name in "ab"}
    with pytest.raises(evo.InputError, match='across="steps"'):
        evo.compare(curves)
    first, _ = evo.compare(curves, across="steps").samples
    assert first.scores == pytest.approx([own[-1] for own in curves["a"]])
    assert not evo.compare(curves, across="tasks").samples
