"""Fights a second on one core, beside Firestone's simulator if Node can find it."""

import json
import subprocess
from pathlib import Path
from time import perf_counter

import numpy as np

from evo.parallel.workers import Workers
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Roster, Unit

PAIRS, FIGHTS = 1000, 2000
RNG = np.random.default_rng(0)


def rate(roster: Roster, pool: list[int]) -> str:
    """Over many random pairs of boards, so that no branch predictor learns one fight."""
    simulator, boards = Simulator.of(roster, Workers(1)), RNG.choice(pool, (2, PAIRS, 7))
    simulator.duel((0,), (0,), np.arange(1))  # compiles
    pairs, started = np.arange(PAIRS), perf_counter()
    simulator.margins(*boards, pairs, pairs, np.arange(PAIRS * FIGHTS).reshape(FIGHTS, PAIRS))
    return f"{PAIRS * FIGHTS / (perf_counter() - started) / 1e6:.2f} M fights/s"


stats = RNG.integers(1, 11, (200, 2)).tolist()
plain = Roster(units=[Unit(name=str(i), attack=a, health=h) for i, (a, h) in enumerate(stats)])
built_in = UnitTable(None).roster
print("Plain 7v7, stats from 1 to 10:", rate(plain, plain.draftable))
print("Built-in units:", rate(built_in, built_in.draftable))
with_abilities = [index for index in built_in.draftable if built_in.units[index].abilities]
print("Built-in units that all have abilities:", rate(built_in, with_abilities))
speeds = RNG.choice([0.5, 0.65, 0.8, 1, 1.25], 200).tolist()
timed = [u.replace(speed=s, health=2 * u.health) for u, s in zip(plain.units, speeds, strict=True)]
for rules, roster in {"front": plain, "timed": plain.replace(units=timed)}.items():
    print(f"--rules {rules}, plain:", rate(roster.replace(rules=rules), roster.draftable))
    print("  the built-in units:", rate(built_in.replace(rules=rules), built_in.draftable))

script = Path(__file__).parent / "peers" / "firestone.cjs"
peer = subprocess.run(["node", script, json.dumps([stats[:7], stats[7:14]])], capture_output=True)
if peer.returncode:
    raise SystemExit(
        f"Firestone did not run; see the top of {script}.\n{peer.stderr.decode()[-600:]}"
    )
theirs, started = json.loads(peer.stdout.splitlines()[-1]), perf_counter()
margins = Simulator.of(plain, Workers(1)).duel(
    tuple(range(7)), tuple(range(7, 14)), np.arange(2_000_000)
)
ours = len(margins) / (perf_counter() - started)
print(f"One plain pair: {ours:,.0f} fights/s, winning {(margins > 0).mean():.3f}")
print(f"  Firestone: {theirs['rate']:,.0f} fights/s, winning {theirs['win']:.3f}")
