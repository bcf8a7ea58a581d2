"""Held-out scores and wall times of a training command over several seeds.

python benchmarks/learning.py "anneal --task dino" --seeds 1-10 --goal 4000
"""

import argparse
import statistics

import measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="+")
    parser.add_argument("--seeds", default="1-10")
    parser.add_argument("--goal", type=float, required=True)
    parser.add_argument("--here", action="store_true", help="Run all in this process.")
    arguments = parser.parse_args()
    evo = measure.evo_here if arguments.here else measure.evo
    first, last = map(int, arguments.seeds.split("-"))
    for command in arguments.commands:
        print(f"evo {command}")
        evo(f"{command} --epochs 1")  # compiles
        means = []
        for seed in range(first, last + 1):
            run = evo(f"{command} --seed {seed} --json")
            means.append(run.json["test"]["mean"])
            print(
                f"  seed {seed:3}: {means[-1]:8.6g}  training {run.json['seconds']:6.2f} s"
                f"  wall {run.seconds:5.1f} s  {run.megabytes:4.0f} MB",
                flush=True,
            )
        reached = sum(mean >= arguments.goal for mean in means)
        print(f"  median {statistics.median(means):.6g}; {reached} of {len(means)} reach the goal")


if __name__ == "__main__":
    main()
