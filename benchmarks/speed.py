"""Steps a second beside the peer, scaling over threads, and start-up. Needs the extra `peers`."""

import itertools
import os
import tempfile
from pathlib import Path

import measure

CORES = len(os.sched_getaffinity(0))
PAPERS_FRAMES_A_SECOND = 235_000  # the paper's own code, on one core of a comparable machine
PEER = Path(__file__).parent / "peers" / "evosax_cartpole.py"
FIRST_EPOCH = """
import os, evo
evo.anneal("dino", callbacks=[lambda epoch: os._exit(0)])
"""


def rate(run: measure.Measured) -> float:
    return run.json["steps"] / run.json["seconds"] / 1e6


def cartpole(hidden: str) -> None:
    # The target is out of reach, so training goes on. The annealer adds two rows to its population.
    line = f"anneal --task cartpole --hidden {hidden} --population 254 --episodes 16 --target 501"
    ours = measure.evo(f"{line} --time 3s --json")
    peers = {
        f"{rollout} rollout, {devices} device(s)": rate(
            measure.python(
                PEER, "--hidden", hidden, "--rollout", rollout, JAX_NUM_CPU_DEVICES=str(devices)
            )
        )
        for rollout, devices in itertools.product(("stock", "lean"), {1, CORES})
    }
    print(f"CartPole 4-{hidden}-2: {rate(ours):.1f} M steps/s, {ours.megabytes:.0f} MB")
    for setting, theirs in peers.items():
        print(f"  evosax with gymnax, {setting}: {theirs:.1f} M steps/s")
    print(f"  {rate(ours) / max(peers.values()):.1f} times the best of these")


def dino() -> None:
    line = "anneal --task dino --preset paper --steps 1500000000 --json"
    one, two = (rate(measure.evo(f"{line} --jobs {jobs}")) for jobs in (1, 2))
    print(f"Dino 3-2-1: {one:.0f} M frames/s on one thread, {two:.0f} M on two ({two / one:.2f}x)")
    print(f"  {one * 1e6 / PAPERS_FRAMES_A_SECOND:.0f} times the paper's code")


def start_up() -> None:
    print(f"evo --help: {min(measure.evo('--help').seconds for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for state in ("cold", "warm"):
            run = measure.python("-c", FIRST_EPOCH, cwd=folder, NUMBA_CACHE_DIR=folder)
            print(f"To the end of the first epoch, {state}: {run.seconds:.2f} s")


if __name__ == "__main__":
    start_up()
    dino()
    cartpole("16")
