"""The full auto-battler.

python benchmarks/battler.py fairness     a million games of eight equal players, and their speed
python benchmarks/battler.py scripts
python benchmarks/battler.py choices
python benchmarks/battler.py "evolve --task battler --seed 1" ...    trains, and meets the scripts
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import measure

import evo

GAMES = 1_000_000


def fairness() -> None:
    for script in ("smart", "greedy"):
        played = evo.evaluate(script, opponent=script, episodes=5000, jobs=1)
        print(f"{script}: {len(played.scores) / played.seconds:,.0f} games/s on one core")
    # A seed's remainder is the seat of the player that is scored.
    played = evo.evaluate("greedy", opponent="greedy", episodes=GAMES)
    print("Mean placement by seat:", (8 - played.scores.reshape(-1, 8).mean(axis=0)).round(3))


def meet(player: object, games: int, *opponents: str) -> None:
    for opponent in opponents:
        played = evo.evaluate(player, opponent=opponent, episodes=games, seed=1)
        figures = ", ".join(f"{name} {value:.3f}" for name, value in played.metrics.items())
        print(
            f"  against {opponent}: {figures}; {1000 * played.seconds / games:.3f} ms a game",
            flush=True,
        )


def scripts() -> None:
    for script, games, opponent in (
        ("smart", 4000, "random"),
        ("greedy", 4000, "smart"),
        ("mcts", 2000, "greedy"),
    ):
        print(script)
        meet(script, games, opponent)


def choices() -> None:
    for task in ("battler-buy", "battler-sell", "battler-swap"):
        for size in (3, 5, 7):
            run = measure.evo_here(f"evolve --task {task} --set size={size} --seed 1 --json")
            figures = {name: round(value, 3) for name, value in run.json["test"].items()}
            print(task, size, figures, f"{run.seconds:.0f} s", flush=True)


def train(line: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = measure.evo(f"{line} --json", folder)
        print(f"evo {line}: {run.seconds:.0f} s, {run.megabytes:.0f} MB")
        meet(Path(folder, run.json["run"]), 4000, "random", "smart", "greedy")


for word in sys.argv[1:]:
    {"fairness": fairness, "scripts": scripts, "choices": choices}.get(word, partial(train, word))()
