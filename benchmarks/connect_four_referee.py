"""Play a saved Connect Four policy against random moves, by rules that owe nothing to the example.

python benchmarks/connect_four_referee.py RUN [--games 2000] [--seed 0]

The policy begins half of the games. A draw is not a win.
"""

import argparse
import random
from collections.abc import Callable
from itertools import product
from statistics import fmean, stdev

import evo

Cell = tuple[int, int]
CELLS = [(row, column) for row in range(6) for column in range(7)]
LINES = [
    line
    for row, column in CELLS
    for up, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    if (line := {(row + up * n, column + right * n) for n in range(4)}) <= set(CELLS)
]


def sights(own: set[Cell], other: set[Cell]) -> dict[str, int]:
    """Each cell by its name, and by its offset from where each column's next disc would land."""
    seen, marks = {}, dict.fromkeys(own, 1) | dict.fromkeys(other, -1)
    for column, letter in enumerate("abcdefg"):
        height = sum(cell[1] == column for cell in marks)
        seen |= {f"{letter}{row + 1}": marks.get((row, column), 0) for row in range(6)}
        for up, right in product(range(-3, 4), repeat=2):
            seen[f"{letter}{up:+}{right:+}"] = marks.get((height + up, column + right), 0)
    return seen


def play(act: Callable[..., int], seat: int, rng: random.Random) -> int:
    """1 if the policy wins, -1 if it loses and 0 for a draw."""
    own: set[Cell] = set()
    other: set[Cell] = set()
    for move in range(len(CELLS)):
        free = [cell for cell in CELLS if cell not in own and cell not in other]
        legal = [(5, column) in free for column in range(7)]
        if move % 2 == seat:
            discs, column = own, act(sights(own, other), legal=legal)
            if not legal[column]:
                raise ValueError(f"The policy chose the full column {column}.")
        else:
            discs, column = other, rng.choice([n for n in range(7) if legal[n]])
        discs.add(min(cell for cell in free if cell[1] == column))
        if any(line <= discs for line in LINES):
            return 1 if discs is own else -1
    return 0


def summary(scores: list[int]) -> str:
    wins, root = [int(score == 1) for score in scores], len(scores) ** 0.5
    return (
        f"win rate {fmean(wins):.2%} ± {stdev(wins) / root:.2%}, "
        f"score {fmean(scores):.3f} ± {stdev(scores) / root:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("player", help="a run's folder or a policy's file")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.games < 4:
        parser.error("standard errors for both seats need 4 games or more")

    policy, rng, scores = evo.load(arguments.player), random.Random(arguments.seed), []
    for game in range(arguments.games):
        policy.reset()
        scores.append(play(policy.act, game % 2, rng))
    print(f"Moving first: {summary(scores[0::2])}")
    print(f"Moving second: {summary(scores[1::2])}")
    print(f"All {len(scores):,} games: {summary(scores)}")


if __name__ == "__main__":
    main()
