"""Whether balance finds what is planted, invents nothing, and suggests patches that help.

python benchmarks/balance.py [planted] [clones] [--tables 20] [TABLE ...]

Half of the generated tables have 3 to 12 units a tier, and half have continuous costs. A TABLE, or
"built-in", gets three rounds of --suggest. All seeds are drawn anew.
"""

import argparse
import csv
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import evo
from evo.parallel.workers import Workers
from evo.studies.lineups.bench import Bench
from evo.studies.lineups.patching import ladder
from evo.support.seeds import Purpose
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.lineups.space import Constraints, LineupSpace
from evo.tasks.battler.rosters.unit_table import UnitTable

RNG = np.random.default_rng()
TRIBES = ("Ash", "Bog", "Crag")


def a_seed() -> int:
    return int(RNG.integers(10**6))


def generated(number: int, *, are_clones: bool) -> tuple[list[dict], dict]:
    """The rows, and the flags that go with them."""
    if number % 2:
        prices = np.sort(RNG.uniform(10, 50, RNG.integers(20, 41))).round(1)
        column, sizes = "cost", prices / 10
        flags = {"max_cost": 210} if number % 4 == 1 else {}
    else:
        prices = np.repeat(np.arange(1, RNG.integers(4, 7)), RNG.integers(3, 13))
        column, sizes, flags = "tier", prices, {}
    rows = []
    for index, (price, size) in enumerate(zip(prices.tolist(), sizes, strict=True)):
        stats = np.array([100, 150]) * (1 + size) * (1 if are_clones else RNG.lognormal(0, 0.1, 2))
        attack, health = stats.round().astype(int).tolist()
        keywords = str(RNG.choice(["", "", "", "taunt", "windfury"])) * (not are_clones)
        rows.append(
            {"name": f"U{index}", column: price, "attack": attack, "health": health}
            | {"tribes": TRIBES[index % 3], "keywords": keywords, "abilities": ""}
        )
    return rows, flags


def saved(rows: list[dict]) -> Path:
    with Path("units.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return Path("units.csv")


def flagged(result: evo.BalanceResult) -> set[tuple[str, bool]]:
    return {(unit.name, unit.dominant) for unit in result.units if unit.dominant or unit.dead}


def planted(tables: int) -> None:
    """Each table is rated with its unit on two seeds, and once with its pair and bonus too."""
    found, both, either = np.zeros(3, int), 0, 0
    for number in range(tables):
        rows, flags = generated(number, are_clones=False)
        unit, key, lock = (rows[index] for index in RNG.choice(len(rows), 3, replace=False))
        unit |= {"attack": 2 * unit["attack"], "health": 2 * unit["health"]}
        first, second = (evo.balance(saved(rows), seed=a_seed(), **flags) for _ in range(2))
        both, either = (
            both + len(flagged(first) & flagged(second)),
            either + len(flagged(first) | flagged(second)),
        )
        lock["tribes"], key["abilities"] = "Relic", "start: buff all Relic +1500/+3000"
        tribe = RNG.choice(TRIBES)
        rows += [
            {"name": own, "abilities": f"with 3 {own}: buff all {own} +{gain}/+{gain}"}
            for own in TRIBES
            for gain in [400 if own == tribe else 10]
        ]
        third = evo.balance(saved(rows), seed=a_seed(), rounds=2, **flags)
        hits = (
            first.units[0].name == unit["name"] and first.units[0].dominant,
            any({*own["units"]} == {key["name"], lock["name"]} for own in third.combos[:1]),
            third.bonuses[0]["tribe"] == tribe,
        )
        found += hits
        print(number, len(rows), hits, flagged(first) ^ flagged(second), flush=True)
    print(f"Of {tables} units, pairs and bonuses, these came first: {found}")
    print(f"{both} of {either} verdicts hold under both seeds")


def clones(tables: int) -> None:
    """Their stats follow from their price."""
    judged = 0
    for number in range(tables):
        rows, flags = generated(number, are_clones=True)
        result = evo.balance(saved(rows), seed=a_seed(), **flags)
        judged += bool(flagged(result) or any(combo["broken"] for combo in result.combos))
        print(number, f"spread {result.spread:.3f}", flagged(result), flush=True)
    print(f"{judged} of {tables} tables of clones get a verdict")


def patched(table: Path | None) -> None:
    spreads = []
    for _ in range(3):
        result = evo.balance(table, suggest=True, seed=a_seed(), rounds=1)
        spreads.append(result.spread)
        table = result.suggested or table
    spreads.append(evo.balance(table, seed=a_seed(), rounds=1).spread)
    roster = UnitTable(table).roster
    space, simulator = LineupSpace(roster, Constraints()), Simulator.of(roster, Workers.of(None))
    rates = ladder(Bench(simulator, space, a_seed(), Purpose.TEST, None), 20_000).values()
    print(
        f"Spreads {np.round(spreads, 4)}; a level beats the one below in {min(rates):.0%} or more"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "clones", "built-in"])
    parser.add_argument("--tables", type=int, default=20)
    arguments, here = parser.parse_args(), Path.cwd()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in arguments.parts:
            if part in ("planted", "clones"):
                {"planted": planted, "clones": clones}[part](arguments.tables)
            else:
                patched(None if part == "built-in" else here / part)
