"""Time to solve CartPole, beside evosax, EvoTorch and DEAP. Needs the extra `peers`."""

import statistics
import tempfile
from pathlib import Path

import measure

SOLVER = Path(__file__).resolve().parent / "peers" / "solve_cartpole.py"

for library in ("evo", "evosax", "evotorch", "deap"):
    with tempfile.TemporaryDirectory() as folder:
        runs = [measure.python(SOLVER, library, seed, cwd=folder) for seed in range(1, 6)]
    training = statistics.median(float(run.output.split()[-1]) for run in runs)
    whole = statistics.median(run.seconds for run in runs)
    print(f"{library:9} training {training:7.3f} s, whole process {whole:5.1f} s", flush=True)
