"""Every task with no flags, on the default seed and on others drawn at random.

python benchmarks/defaults.py [NAME ...] [--seeds 5] [--task FILE.py:NAME]

The tasks that are set aside had no part in the design of the race. Each meets its reference: the
winner of a 20-trial `evo search` without a race, trained for as many steps. If one of them prompts
a change, put a new task in its place.
"""

import argparse
import random
import statistics
from pathlib import Path

import measure

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
TASKS = {
    "dino-anneal": "anneal --task dino",
    "dino": "evolve --task dino",
    "dino-plain": "evolve --task dino --set observations=plain",
    "dino-tree": "baseline --task dino",
    "dino-plain-tree": "baseline --task dino --set observations=plain",
    "dino-paper": "anneal --task dino --preset paper",
    "battler": "evolve --task battler",
    "battler-plain": "evolve --task battler --set observations=plain",
    "battler-tree": "baseline --task battler",
    "tanks": "evolve --task tanks",
    "combat": "evolve --task combat",
    "combat-plain": "evolve --task combat --set observations=plain",
    "cartpole": "evolve --task gym:CartPole-v1",
    "acrobot": "evolve --task gym:Acrobot-v1",
    "lander": "evolve --task gym:LunarLander-v3",
    "pendulum": "evolve --task gym:Pendulum-v1",
    "swimmer": "evolve --task gym:Swimmer-v5 --steps 1000000",
    "cheetah": "evolve --task gym:HalfCheetah-v5 --steps 3000000",
}
SET_ASIDE = {
    "swing-up": (
        f"{EXAMPLES}/swing_up.py:hard",
        "--hidden 16 --no-bias --step 0.4181 --population 16 --episodes 8",
    ),
    "flappy": (
        f"{EXAMPLES}/compiled_game.py:flappy",
        "--hidden 4 --step 0.4559 --population 39 --episodes 8",
    ),
    "catch": (
        f"{EXAMPLES}/plain_game.py:Catch",
        "--hidden 16 --no-bias --step 0.4181 --population 16 --episodes 3",
    ),
    "reacher": (
        "gym:Reacher-v5 --steps 500000",
        "--hidden 4 --no-bias --step 0.2664 --population 77 --episodes 3",
    ),
    "double-pendulum": (
        "gym:InvertedDoublePendulum-v5 --steps 500000",
        "--hidden 4 --step 0.05796 --population 19 --episodes 3",
    ),
    "mountain-car": (
        "gym:MountainCarContinuous-v0",
        "--hidden 16 --no-bias --step 0.4577 --population 52 --episodes 3",
    ),
}
"""The task, and the flags of its reference."""


def scores_of(name: str, line: str, seeds: list[int]) -> list[measure.Measured]:
    runs = []
    for seed in seeds:
        runs.append(run := measure.evo(f"{line} --seed {seed} --json"))
        wins = run.json["test"].get("win_rate")
        print(
            f"  seed {seed}: {run.json['test']['mean']:.5g}{f', {wins:.1%} wins' if wins else ''}, "
            f"{run.json['steps']:.2g} steps, {run.seconds:.0f} s",
            flush=True,
        )
    print(f"{name}: median {median_of(runs):.5g}", flush=True)
    return runs


def median_of(runs: list[measure.Measured]) -> float:
    return statistics.median(run.json["test"]["mean"] for run in runs)


def against_reference(name: str, seeds: list[int]) -> None:
    task, flags = SET_ASIDE[name]
    runs = scores_of(name, f"evolve --task {task}", seeds)
    steps = int(statistics.median(run.json["steps"] for run in runs))
    line = f"evolve --task {task.split()[0]} --method cmaes --chains 1 {flags} --steps {steps}"
    reference = median_of(scores_of(f"{name}, its reference", line, seeds[:3]))
    floor = statistics.median(run.json["race"]["untrained"] for run in runs)
    share = (median_of(runs) - floor) / (reference - floor)
    print(f"{name}: {share:.0%} of the reference's gain over random weights ({floor:.4g})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--task", action="append", default=[], help="Another, as FILE.py:NAME.")
    arguments = parser.parse_args()
    tasks = TASKS | {task: f"evolve --task {task}" for task in arguments.task}
    for name in [*arguments.names, *arguments.task] or [*TASKS, *SET_ASIDE]:
        seeds = [0, *random.SystemRandom().sample(range(1, 10**6), arguments.seeds - 1)]
        if name in SET_ASIDE:
            against_reference(name, seeds)
        else:
            scores_of(name, tasks[name], seeds)


if __name__ == "__main__":
    main()
