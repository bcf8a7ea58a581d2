"""Tank General: its fairness, its profiler, its speed, and trained commanders.

python benchmarks/tanks.py fairness fixed profiler speed "evolve --task tanks --seed 1"
"""

import sys
import tempfile
from time import perf_counter

import measure
import numpy as np

import evo
from evo import tasks
from evo.arenas.stepping import Episode
from evo.compiling.cache import kernel
from evo.compiling.simd import copy_record
from evo.parallel.workers import Workers
from evo.policies.parts import Tree
from evo.tasks.tanks import world
from evo.tasks.tanks.observations import TYPES
from evo.tasks.tanks.orders import STRATEGIES
from evo.tasks.tanks.rules import ACTIONS, TICKS_A_ROUND, step

DEFINITION = tasks.load("tanks")
ARENA, PLAYERS = DEFINITION.arena, DEFINITION.players
ASSAULT = ACTIONS.index("assault")


def play(player: evo.Policy, opponent: str, games: int):
    context = DEFINITION.against([PLAYERS[opponent]]).context
    return ARENA.score(player, np.arange(games), context, Workers.of(None))


def fairness() -> None:
    for name in TYPES:
        mirror = play(PLAYERS[name], name, 10_000)
        wins, undecided = (mirror.metrics[key].reshape(-1, 2) for key in ("win_rate", "undecided"))
        print(f"{name} against itself, by seat: {(wins.sum(0) / (1 - undecided).sum(0)).round(3)}")
        for opponent in PLAYERS:
            played = play(PLAYERS[name], opponent, 2000)
            limit = played.metrics["undecided"].mean()
            print(f"  against {opponent}: wins {played.win_rate:.3f}, undecided {limit:.3f}")


def fixed() -> None:
    """One strategy throughout, with the orders of whichever script does best."""
    for strategy in STRATEGIES:
        always = {"strategy": Tree(observations=("round",), depth=0, actions=(strategy,))}
        players = [ARENA.policy(script.parts | always, [0]) for script in PLAYERS.values()]
        rates = [[play(player, name, 400).win_rate for name in TYPES] for player in players]
        print(f"always {strategy}: {max(rates, key=min)} against {TYPES}")


def profiler() -> None:
    for index, name in enumerate(TYPES):
        context = DEFINITION.against([PLAYERS[name]]).context
        views = [
            ARENA.record(watcher, np.array([seed]), context).seen
            for watcher in PLAYERS.values()
            for seed in range(5000, 5250)
        ]
        share = np.mean([seen[len(seen) // 2, -len(TYPES) :].argmax() == index for seen in views])
        print(f"{name} is recognized at mid-game in {share:.3f} of {len(views)} games")


def speed() -> None:
    """Two full armies assault each other. A round counts while both still have 20 units."""

    def clash(start, record, tables, repeats):
        rounds = 0
        for _ in range(repeats):
            copy_record(record[0], start[0])
            state = record[0]
            while min(state.armies[0].count, state.armies[1].count) == world.MOST_UNITS:
                step(state, tables, ASSAULT)
                step(state, tables, ASSAULT)
                rounds += 1
        return rounds

    start = Episode(ARENA, 0, [PLAYERS["random"]]).record
    for army in start.view(np.recarray)[0].armies:
        army.knows_base = True
        while army.count < world.MOST_UNITS:
            world.enlist(army, world.LIGHT + army.count % 3)
    run = kernel(clash)
    run(start, start.copy(), ARENA.tables, 1)
    began = perf_counter()
    ticks = TICKS_A_ROUND * run(start, start.copy(), ARENA.tables, 10_000)
    print(f"{ticks / (perf_counter() - began):,.0f} ticks a second on one core, 20 units a side")


def trained(command: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = measure.evo(f"{command} --out {folder} --json")
        rates = {name: play(evo.load(folder), name, 2000).win_rate for name in PLAYERS}
    print(f"evo {command}: {rates}, {run.seconds:.0f} s", flush=True)


if __name__ == "__main__":
    checks = {check.__name__: check for check in (fairness, fixed, profiler, speed)}
    for job in sys.argv[1:]:
        checks[job]() if job in checks else trained(job)
