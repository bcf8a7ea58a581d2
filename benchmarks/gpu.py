"""Everything that the manual says of a graphics card, measured on this machine's.

Needs the extras `cuda` and `peers`, and JAX for CUDA. Name some of the parts to run only those.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

import measure
import numpy as np

from evo import tasks
from evo.parallel.workers import Workers
from evo.problems.families import Architecture
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable

JAX_PEER = Path(__file__).parent / "peers" / "evosax_cartpole.py"
JAX_SETTINGS = [("stock", 1), ("lean", 1), ("lean", 5), ("lean", 20)]
LARGE = "--population 4096 --episodes 32"
CORES, CARD = Workers.of(None), Workers.of(None, device="cuda")
GAMES = ("cartpole", "dino", "tanks", "combat", "battler")


def rate(run: measure.Measured) -> float:
    return run.json["steps"] / run.json["seconds"] / 1e9


def timed(work, *arguments):
    """The best of three, after a first call that compiles."""
    seconds, result = [], work(*arguments)
    for _ in range(3):
        started = perf_counter()
        work(*arguments)
        seconds.append(perf_counter() - started)
    return min(seconds), result


def compiling() -> None:
    def first_run(name: str) -> str:
        run = measure.evo(f"evolve --task {name} --epochs 1 --device cuda")
        return f"{name} {run.seconds:.0f} s"

    with ThreadPoolExecutor() as threads:
        print("A first run of one epoch, all side by side:", *threads.map(first_run, GAMES))


def peers() -> None:
    for hidden in ("16", "64"):
        # The target is out of reach, so training goes on. The method is the JAX peer's.
        line = f"evolve --task cartpole --method es --hidden {hidden} {LARGE} --chains 1"
        ours = rate(measure.evo(f"{line} --target 501 --time 3s --device cuda --json"))
        print(f"CartPole 4-{hidden}-2: {ours:.1f} G steps/s")
        theirs = []
        for rollout, unroll in JAX_SETTINGS:
            flags = f"--hidden {hidden} {LARGE} --rollout {rollout} --unroll {unroll} --seconds 1"
            theirs.append(rate(measure.python(JAX_PEER, *flags.split())))
            print(f"  evosax with gymnax, {rollout}, unrolled {unroll}: {theirs[-1]:.2f} G")
        print(f"  {ours / max(theirs):.1f} times the best of these")


def dino() -> None:
    line = "evolve --task dino --method es --step 0.03 --chains 1 --json"
    with measure.trained("evolve --task dino --hidden 6 --activation relu") as start:
        for population in (32, 256, 1024, 4096, 16384):
            size = f"--init {start} --population {population} --episodes 32 --epochs 10"
            cpu, card = (measure.evo(f"{line} {size} --device {d}") for d in ("cpu", "cuda"))
            print(
                f"Dino, {population * 32:,} episodes an epoch: {rate(card):.2f} G frames/s, "
                f"{rate(card) / rate(cpu):.1f} times {CORES.jobs} cores;",
                "the same run" if card.json["steps"] == cpu.json["steps"] else "another run",
            )


def fights() -> None:
    roster = UnitTable(None).roster
    boards = np.random.default_rng(0).choice(roster.draftable, (2, 1000, 7))
    pairs = np.arange(1000)[:, None]
    for repeats in (10, 100, 1000, 10_000):
        batch = *boards, pairs, pairs, np.arange(repeats)
        (cpu, ours), (card, theirs) = (
            timed(Simulator.of(roster, workers).margins, *batch) for workers in (CORES, CARD)
        )
        print(
            f"{ours.size:,} fights: {ours.size / card / 1e6:.0f} M a second, "
            f"{cpu / card:.1f} times {CORES.jobs} cores; {(ours != theirs).sum()} end differently"
        )


def games() -> None:
    for name in GAMES:
        definition = tasks.load(name, {})
        arena, context, seeds = definition.arena, definition.context, np.arange(2000)
        task = definition.task(Architecture(hidden=(8,)))
        players = {"a random network": task.policy(task.space.sample(np.random.default_rng(0)))}
        for label, player in (players | definition.players).items():
            if "mcts" not in label:
                ours, theirs = (arena.score(player, seeds, context, w) for w in (CORES, CARD))
                share = (ours.values == theirs.values).mean()
                print(f"{name}, {label}: {share:.1%} of {len(seeds):,} scores are the CPU's")
        batch = np.array([task.space.sample(np.random.default_rng(n)) for n in range(2048)])
        (cpu, _), (card, _) = (
            timed(task.evaluate, batch, seeds[:32], context, workers) for workers in (CORES, CARD)
        )
        print(f"{name}, 65,536 episodes of random networks: {cpu / card:.1f} times the cores")


def search() -> None:
    for device in ("cuda", "cpu"):
        run = measure.evo(f"search --task dino --trials 100 --batch 32 --device {device}")
        print(f"A hundred-trial Dino search, {device}: {run.seconds:.0f} s")


if __name__ == "__main__":
    for job in sys.argv[1:] or ("compiling", "peers", "dino", "fights", "games", "search"):
        globals()[job]()
