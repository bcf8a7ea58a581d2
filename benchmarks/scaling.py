"""Every feature through the command line and the API, at one size and at ten times that.

python benchmarks/scaling.py [WORD ...] prints a Markdown table of the rows with those words.
The API's column is the call that the command makes, in a process that has made it before.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import measure
import numpy as np

TRAIN = "--task cartpole --target 501 --chains 1"
NETWORK = f"evolve {TRAIN} --method es --steps {{}} --hidden"
POPULATION = f"anneal {TRAIN} --episodes 4 --steps {{}} --population"
CASES = {
    "dino, games": ("evaluate paper-net --episodes {}", 2000),
    "dino-chrome, games": ("evaluate chrome --episodes {}", 500),
    "cartpole, games": ("evaluate pole --episodes {}", 20_000),
    "battler, games": ("evaluate greedy --task battler --episodes {}", 1000),
    "combat, games": ("evaluate heuristic --task combat --episodes {}", 20_000),
    "tanks, games": ("evaluate aggressive --task tanks --episodes {}", 400),
    "fight, fights": ("fight Pup,Cog,Pup Cog,Cog,Pup --fights {}", 1_000_000),
    **{
        f"{method}, steps": (f"evolve {TRAIN} --method {method} --steps {{}}", 20_000_000)
        for method in ("anneal", "genetic", "cmaes", "es", "random")
    },
    "baseline, steps": (f"baseline {TRAIN} --steps {{}}", 10_000_000),
    "8 weights, steps": (f"{NETWORK} 0 --no-bias", 50_000_000),
    "450 weights, steps": (f"{NETWORK} 64", 20_000_000),
    "20,000 weights, steps": (f"{NETWORK} 138,138", 500_000),
    "population 1, steps": (f"{POPULATION} 1", 500_000),
    "population 10,000, steps": (f"{POPULATION} 10000", 50_000_000),
    "learn, games": ("learn --games {}", 100),
    "search, trials": (f"search {TRAIN} --sampler random --steps 2000000 --trials {{}}", 4),
    "study, seeds": ("study study-{}.toml", 2),
    "compare, rows": ("compare a-{0}.csv b-{0}.csv", 30_000),
    "mine, units": ("mine --units units-{}.csv --rounds 3", 60),
    "balance, units": ("balance --units units-{}.csv --rounds 3", 60),
    "report, epochs": ("report epochs-{}", 2000),
    "watch, frames": ("watch chrome --set frames={}", 10_000),
    "export, weights": ("export weights-{}", 2000),
}


def prepare() -> None:
    rng = np.random.default_rng(7)
    measure.evo_here("anneal --task dino-chrome --steps 300000000 --out chrome", ".")
    measure.evo_here("evolve --task cartpole --out pole", ".")
    for times in (1, 10):
        for name in "ab":
            rows = np.column_stack([np.arange(30_000 * times), rng.normal(size=30_000 * times)])
            np.savetxt(f"{name}-{len(rows)}.csv", rows, "%d,%.6f", header="seed,score", comments="")
        units = [(f"Unit {n}", *rng.integers(1, 12, 2)) for n in range(60 * times)]
        lines = ["name,attack,health", *(",".join(map(str, unit)) for unit in units)]
        Path(f"units-{60 * times}.csv").write_text("\n".join(lines))
        plan = f'tasks = ["cartpole"]\nmethods = ["es", "anneal"]\nseeds = {2 * times}'
        Path(f"study-{2 * times}.toml").write_text(plan)
        size = 2000 * times
        for flags in (
            f"--population 1 --episodes 1 --epochs {size} --out epochs-{size}",
            f"--epochs 1 --hidden {size // 7} --out weights-{size}",
        ):
            measure.evo_here(f"anneal {TRAIN} {flags}", ".")


if __name__ == "__main__":
    print("| Job | Size | Command | Ten times | API | Ten times | Ratio |\n|---|" + "--:|" * 6)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        prepare()
        for label, (line, size) in CASES.items():
            if sys.argv[1:] and not any(word in label for word in sys.argv[1:]):
                continue
            measure.evo_here(line.format(size), ".")  # compiles and imports
            seconds = [
                run(line.format(own), ".").seconds
                for run in (measure.evo, measure.evo_here)
                for own in (size, 10 * size)
            ]
            cells = " | ".join(f"{own:.2f}" for own in seconds)
            print(f"| {label} | {size:,} | {cells} | {seconds[3] / seconds[2]:.1f} |", flush=True)
