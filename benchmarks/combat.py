"""The combat simulator beside the real one: speed, the scripts' win rates, and trained policies.

python benchmarks/combat.py speed scripts "evolve --task combat --set roster=showdown --seed 1"
"""

import sys
import tempfile

import measure

import evo

SHOWDOWN = {"task": "combat", "options": {"roster": "showdown"}}
OPPONENTS = ("random", "max-power", "heuristic")


def speed() -> None:
    rates = {}
    for real, episodes in ((False, 500_000), (True, 1000)):
        played = evo.evaluate(
            "max-damage", opponent="heuristic", real=real, episodes=episodes, jobs=1, **SHOWDOWN
        )
        rates[real] = episodes / played.seconds
    print(f"Battles a second on one core: {rates[False]:,.0f}, real {rates[True]:.0f}")
    print(f"  {rates[False] / rates[True]:,.0f} times as many")


def scripts() -> None:
    for player in ("max-power", "heuristic", "max-damage", "duelist"):
        gap(player, [opponent for opponent in OPPONENTS if opponent != player])


def gap(player: str, opponents: list[str]) -> None:
    for opponent in opponents:
        own, real = (
            evo.evaluate(player, opponent=opponent, real=real, episodes=episodes, **SHOWDOWN)
            for real, episodes in ((False, 20_000), (True, 1000))
        )
        print(
            f"  {player} against {opponent}: {own.metrics['win_rate']:.3f} simulated, "
            f"{real.metrics['win_rate']:.3f} real, {real.metrics['timed_out']:.0%} timed out",
            flush=True,
        )


def trained(command: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = measure.evo(f"{command} --out {folder} --json")
        print(f"evo {command}: {run.json['test']['mean']:.3f} held out, {run.seconds:.0f} s")
        gap(folder, [*OPPONENTS, "duelist"])
        print(measure.evo(f"compare {folder} duelist --episodes 20000").output, flush=True)


if __name__ == "__main__":
    for job in sys.argv[1:]:
        {"speed": speed, "scripts": scripts}.get(job, lambda job=job: trained(job))()
