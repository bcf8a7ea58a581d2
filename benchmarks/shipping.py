"""Exports against the engine on 100,000 recorded choices, and trained players in real Chromium.

python benchmarks/shipping.py exports "anneal --task dino-chrome --seed 1" --games 20
"""

import argparse
import runpy
import tempfile
from contextlib import chdir
from pathlib import Path

import measure

import evo

CHOICES = 100_000


def exports() -> None:
    tests = runpy.run_path(
        str(Path(__file__).resolve().parents[1] / "tests" / "exporting/test_exports.py")
    )
    for family in tests["FAMILIES"]:
        for run in tests["FORMATS"]:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                gaps = tests["disagreements"](family, run, CHOICES)
            widest = max(gaps, default=0)
            print(
                f"{family} {run.__name__}: {len(gaps)} differ, by at most {widest:.1g}", flush=True
            )


def in_chromium(command: str, games: int, frames: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = measure.evo(f"{command} --out {folder} --json")
        simulated, real = (
            evo.evaluate(folder, options={"frames": frames}, real=real, episodes=episodes)
            for real, episodes in ((False, 1000), (True, games))
        )
    print(
        f"evo {command}: {run.seconds:.0f} s. Survives {frames:,} frames in "
        f"{simulated.metrics['survived']:.1%} of 1,000 simulated games and "
        f"{real.metrics['survived'] * games:.0f} of {games} real ones ({real.seconds:.0f} s).",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--frames", type=int, default=20_000)
    arguments = parser.parse_args()
    for job in arguments.jobs:
        exports() if job == "exports" else in_chromium(job, arguments.games, arguments.frames)
