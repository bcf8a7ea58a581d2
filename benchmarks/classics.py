"""The classic tasks of examples/, on the default seed and on others drawn at random.

python benchmarks/classics.py [NAME ...] [--seeds 5]
"""

import argparse
import random
import statistics
from pathlib import Path

import measure

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
LINEAR = "--hidden 0 --no-bias --target 100000"
COMMANDS = {
    "easy": "swing_up.py:easy",
    "hard": "swing_up.py:hard --steps 3000000000 --episodes 32",
    "poles": f"two_poles.py:with_velocities {LINEAR} --population 12",
    "blind-poles": f"two_poles.py:without_velocities {LINEAR} --population 16 --memory 2",
    "connect-four": "connect_four.py:game --opponent self",
    "whole-board": "connect_four.py:whole_board --opponent self",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(COMMANDS))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    seeds = [0, *random.sample(range(1000, 100_000), arguments.seeds - 1)]
    for name in arguments.names:
        command, figures = f"evolve --task {EXAMPLES / COMMANDS[name]}", []
        print(f"evo evolve --task examples/{COMMANDS[name]}")
        measure.evo(f"{command} --epochs 1")  # compiles
        for seed in seeds:
            run = measure.evo(f"{command} --seed {seed} --json")
            test = run.json["test"]
            figures.append(test.get("win_rate", test["mean"]))
            shown = f"{figures[-1]:8.6g}  {run.json['epochs']:5} epochs  wall {run.seconds:4.1f} s"
            print(f"  seed {seed:5}: {shown}", flush=True)
        print(f"  median {statistics.median(figures):.6g}")


if __name__ == "__main__":
    main()
