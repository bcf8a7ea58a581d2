"""Play an exported policy in the real Slime Volleyball, against its built-in opponent.

evo export RUN --format python --out player.py
python benchmarks/slime_referee.py player.py [--games 1000] [--seed 0]

The second command needs no evo, but a Python with the real package:

pip install gym==0.26.2 opencv-python-headless && pip install --no-deps slimevolleygym==0.1.0
"""

import argparse
import runpy
from statistics import fmean, stdev
from typing import Any

from slimevolleygym.slimevolley import SlimeVolleyEnv


def play(environment: SlimeVolleyEnv, player: dict[str, Any]) -> int:
    memory = [player["new_memory"]()] if "new_memory" in player else []
    seen, score, done = environment.reset(), 0, False
    while not done:
        seen, point, done, _ = environment.step(player["act"](seen.tolist(), *memory))
        score += point
    return score


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("player", help="a file from `evo export --format python`")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.games < 2:
        parser.error("a standard error needs 2 games or more")

    player, environment = runpy.run_path(arguments.player), SlimeVolleyEnv()
    environment.seed(arguments.seed)
    scores = [play(environment, player) for _ in range(arguments.games)]
    error = stdev(scores) / len(scores) ** 0.5
    print(f"Score over {len(scores):,} games: {fmean(scores):.3f} ± {error:.3f}")


if __name__ == "__main__":
    main()
