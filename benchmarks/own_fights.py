"""Balance through a designer's own fight: how true it is, and what evo adds to its time.

python benchmarks/own_fights.py [truth] [overhead]
"""

import random
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from time import perf_counter

import measure
import numpy as np

FEW, JOBS = 50_000, 2


def fight(first, second, seed):
    """Lanchester's square law, with luck and a bonus for a guard in front."""

    def power(side):
        health = sum(unit["hp"] / (1 - unit["dodge"]) for unit in side) + side[0]["hp"]
        return health * sum(unit["damage"] * unit["speed"] for unit in side)

    return power(first) * random.lognormvariate(0, 0.2) > power(second)


def slow_fight(first, second, seed):
    until = perf_counter() + 0.001
    result = fight(first, second, seed)
    while perf_counter() < until:
        pass
    return result


def save_table() -> None:
    rng, rows = np.random.default_rng(), ["name,tier,damage,hp,speed,dodge"]
    for number in range(40):
        tier = 1 + number // 8
        damage, health, speed = np.array([10 * tier, 80 * tier, 1]) * rng.lognormal(0, 0.2, 3)
        rows.append(
            f"U{number},{tier},{damage:.0f},{health:.0f},{speed:.2f},{rng.choice([0, 0.2])}"
        )
    Path("units.csv").write_text("\n".join(rows))


def balanced(name: str, flags: str) -> measure.Measured:
    line = f"balance --units units.csv --fight {HERE}:{name} --jobs {JOBS} {flags} --json"
    return measure.evo(f"{line} --seed {random.randrange(10**6)}", cwd=".")


def strengths(fights: int) -> np.ndarray:
    units = balanced("fight", f"--fights {fights}").json["units"]
    return np.array([own["strength"] for own in sorted(units, key=lambda own: own["name"])])


def truth() -> None:
    many = strengths(100 * FEW)
    for fights in (FEW, FEW, FEW, 10 * FEW):
        few = strengths(fights)
        shared = len({*np.argsort(few)[-5:]} & {*np.argsort(many)[-5:]})
        correlation = np.corrcoef(few, many)[0, 1]
        print(f"{fights:,} fights: correlation {correlation:.3f}, {shared} of the top 5")


def overhead() -> None:
    run = balanced("slow_fight", "")
    own = 1 - run.json["fights"] / 1000 / JOBS / run.seconds
    print(f"{run.json['fights']:,} fights in {run.seconds:.0f} s, {own:.0%} of it evo's")


HERE = Path(__file__).resolve()

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        save_table()
        for name in sys.argv[1:] or ["truth", "overhead"]:
            {"truth": truth, "overhead": overhead}[name]()
