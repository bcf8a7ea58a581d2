"""The time and the quality of lineup mining.

python benchmarks/mining.py [times] [enumeration] [screening] [exploitation] [TABLE ...]
"""

import csv
import random
import sys
import tempfile
from contextlib import chdir
from itertools import permutations
from pathlib import Path
from time import perf_counter

import measure
import numpy as np

import evo
from evo.parallel.workers import Workers
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.mining_plan import Mining
from evo.studies.lineups.racing import race
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import Constraints, LineupSpace
from evo.tasks.battler.lineups.task import against, strong_field
from evo.tasks.battler.rosters.unit_table import UnitTable

LONG_SEARCH = 10
ROSTER = UnitTable(None).roster
SIMULATOR = Simulator.of(ROSTER, Workers.of(None))


def timed(line: str) -> None:
    run = measure.evo(line)
    print(f"evo {line}: {run.seconds:.1f} s, {run.megabytes:.0f} MB", flush=True)


def save_rows(name: str, rows: list) -> Path:
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return Path(name).resolve()


def times() -> None:
    rng, rows = np.random.default_rng(0), [("name", "level", "attack", "health", "keywords")]
    for number, level in enumerate(rng.integers(1, 7, 2500)):
        keyword = rng.choice(["", "", "", "taunt", "shield", "windfury", "cleave", "reborn"])
        rows.append((f"Unit {number}", level, *rng.integers(level, 3 * level + 1, 2), keyword))
    measure.evo("fight Pup Cog")  # compiles
    for line in ("mine", "balance", f"mine --units {save_rows('large.csv', rows)}"):
        timed(line)


def enumeration() -> None:
    """Lineups of 4 from the 10 units of level 1: all 5,040 are played."""
    space = LineupSpace(ROSTER, Constraints(size=4, max_level=1))
    opponents, seeds = strong_field(SIMULATOR, space), np.arange(400_000)
    path = save_rows("opponents.csv", [ROSTER.names(lineup) for lineup in opponents.lineups])
    leaders = race(SIMULATOR, permutations(space.pool, 4), opponents, 0, keep=10, heat=5_000_000)
    best = against(SIMULATOR, leaders, opponents, seeds).mean(axis=1).max()
    for seed in range(1, 11):
        found = evo.mine(opponents=path, size=4, max_level=1, seed=seed).lineups[0].units
        rate = against(SIMULATOR, [tuple(map(ROSTER.find, found))], opponents, seeds).mean()
        print(f"seed {seed}: {best - rate:.4f} below the best, {best:.4f}", flush=True)


def screening() -> None:
    """Against a mined mixture, where good responses are hard to find."""
    opponents = evo.mine(seed=1).path.with_name("lineups.csv")
    for screen, rounds in ((False, 2), (True, 2), (False, 6)):
        started = perf_counter()
        runs = [
            evo.mine(opponents=opponents, screen=screen, rounds=rounds, seed=s) for s in range(1, 5)
        ]
        rate = np.mean([run.lineups[0].win_rate for run in runs])
        seconds = (perf_counter() - started) / len(runs)
        print(f"screen {screen}, {rounds} rounds: {rate:.3f} in {seconds:.1f} s")


def exploitation(table: Path | None = None) -> None:
    """How well many searches do, each as long as the one that mining reports."""
    seed, units = random.randrange(10**6), f"--units {table}" * bool(table)
    mined = measure.evo(
        f"mine {units} --seed {seed} --out {Path(f'mined-{seed}').resolve()} --json"
    )
    plan = Mining.load(f"mined-{seed}/mining.json")
    weights = [own["weight"] for own in mined.json["lineups"]]
    lineups = [tuple(map(plan.roster.find, own["units"])) for own in mined.json["lineups"]]
    mixture = Mixture(lineups=lineups, weights=weights)
    miner = Miner(plan.replace(seed=seed + 1), Simulator.of(plan.roster, Workers.of(None)))
    replies = [miner.reply(None, mixture, number) for number in range(LONG_SEARCH)]
    rates = against(miner.referee, replies, mixture, np.arange(20_000)).mean(axis=1)
    print(
        f"Seed {seed}: {mined.seconds:.1f} s, best reply {mined.json['best_reply']:.3f}; "
        f"{LONG_SEARCH} such searches reach {rates.max():.3f}",
        flush=True,
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (times, enumeration, screening, exploitation)}
    tables = [Path(word).resolve() for word in sys.argv[1:] if word not in parts]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or parts:
            if name in parts:
                parts[name]()
        for table in tables:
            exploitation(table)
