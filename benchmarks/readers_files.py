"""The files that the docs take a reader to have, made when a command names one."""

import subprocess
from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
UNITS = ROOT / "tests" / "data" / "units" / "patch_1.csv"
TASKS = ("pong", "breakout", "seaquest")


def provide(words: Iterable[str]) -> None:
    for before, word in pairwise(["", *words]):
        name = word.rpartition("=")[2]
        if name in MAKERS and before != "--out" and not any(Path().glob(name)):
            MAKERS[name](name)


def save(table: pd.DataFrame, name: str) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    (table.to_excel if name.endswith(".xlsx") else table.to_csv)(name, index=False)


def scores(name: str, **columns: Iterable[object]) -> None:
    table = pd.DataFrame(product(*columns.values()), columns=list(columns))
    save(
        table.assign(score=np.random.default_rng(list(name.encode())).normal(100, 10, len(table))),
        name,
    )


def logs(pattern: str) -> None:
    for seed in range(4):
        scores(pattern.replace("*", f"{seed}.csv"), step=range(1000, 6000, 1000))


def trained(line: str, name: str) -> None:
    for seed in range(2 if "*" in name else 1):
        flags = [
            "--epochs",
            "2",
            "--seed",
            str(seed + 10 * len(name)),
            "--out",
            name.replace("*", str(seed)),
        ]
        subprocess.run(["evo", *line.split(), *flags], check=True, capture_output=True)


def units(name: str) -> None:
    save(pd.read_csv(UNITS), name)


def run_of_own_game(name: str) -> None:
    Path("my_game.py").write_text(Path("examples/plain_game.py").read_text() + "\ngame = Catch\n")
    trained("evolve --task my_game.py:game", name)


MAKERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("units.csv", "units.xlsx", "new.csv", "old.csv"), units),
    **dict.fromkeys(("ours.csv", "theirs.xlsx"), partial(scores, seed=range(8))),
    **dict.fromkeys(("logs/ppo-*", "logs/dqn-*"), logs),
    "curves.csv": partial(scores, method=("ppo", "dqn"), seed=range(5), step=(50_000, 100_000)),
    "atari.csv": partial(scores, method=("ppo", "dqn"), task=TASKS, seed=range(5)),
    "human.csv": partial(save, pd.DataFrame({"task": TASKS, "low": 0, "high": 200})),
    "wider.toml": lambda name: Path(name).write_text(
        Path("space.toml").read_text().replace("4", "8")
    ),
    "optimizer.toml": lambda name: Path(name).write_text("population = [8, 16]"),
    "runs/dino-anneal": partial(trained, "anneal --task dino"),
    "runs/sa-*": partial(trained, "anneal --task dino"),
    "runs/cma-*": partial(trained, "evolve --task dino --method cmaes"),
    "runs/battler": partial(trained, "evolve --task battler --units units.csv --chains 1"),
    "runs/mine": run_of_own_game,
}
