"""Swing-up with a 5-16-1 tanh network, in evo and under JAX on the same cores, and memory's cost.

python benchmarks/peers/swing_up.py [--jax PYTHON] [--seconds 6] [--quick]

PYTHON is an interpreter that has JAX. evo's figures are those of whole training runs, with the
optimizer and validation, and count only the steps of episodes that are still going.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CORES = len(os.sched_getaffinity(0))
JAX_PEER = Path(__file__).resolve().with_name("jax_swing_up.py")
TASK = f"{JAX_PEER.parents[2] / 'examples' / 'swing_up.py'}:easy"


def run(*command: object, **environment: str) -> dict[str, Any]:
    """What the command prints as JSON, and its millions of steps a second as `rate`."""
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(f"{words} failed:\n{done.stderr}")
    result = json.loads(done.stdout.splitlines()[-1])
    return result | {"rate": result["steps"] / result["seconds"] / 1e6}


def training(network: str, seconds: float) -> float:
    line = f"{network} --chains 1 --method es --population 256 --episodes 16"
    with tempfile.TemporaryDirectory() as folder:
        flags = (*line.split(), "--time", f"{seconds}s", "--out", folder, "--json")
        result = run(sys.executable, "-m", "evo", "evolve", "--task", TASK, *flags)
        weights = len(json.loads(Path(result["policy"]).read_text())["parameters"])
    print(f"evo {network}, {weights} weights: {result['rate']:.1f} M steps/s")
    return result["rate"]


def jax(python: str, devices: int, flags: list[str]) -> float:
    result = run(python, JAX_PEER, *flags, JAX_NUM_CPU_DEVICES=str(devices))
    print(f"JAX, {devices} device(s), {result['setting']}: {result['rate']:.1f} M steps/s")
    return result["rate"]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--jax", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--seconds", type=float, default=6, help="for each of evo's runs")
    parser.add_argument("--quick", action="store_true", help="give JAX its smallest batch only")
    arguments = parser.parse_args()

    ours = training("--hidden 16", arguments.seconds)
    flags = ["--seconds", str(arguments.seconds / 4), *["--quick"] * arguments.quick]
    theirs = max(jax(arguments.jax, devices, flags) for devices in sorted({1, CORES}))
    print(f"  evo runs at {ours / theirs:.1f} times JAX's best, on {CORES} core(s)")

    remembering = training("--hidden 16 --memory 4", arguments.seconds)
    as_large = training("--hidden 35", arguments.seconds)
    print(f"  With memory it has {remembering / as_large:.0%} of the speed of as many weights")


if __name__ == "__main__":
    main()
