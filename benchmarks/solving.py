"""Time to solve CartPole, beside evosax, EvoTorch and DEAP. Needs the extra `peers`."""

import statistics
import tempfile
from pathlib import Path

import measure

SOLVER = Path(__file__).resolve().parent / "peers" / "solve_cartpole.py"

for library in ("evo", "evosax", "evotorch", "deap"):
    with tempfile.TemporaryDirectory() as folder:
        # evo and JAX keep compiled code on disk, so only the first run compiles.
        caches = {"NUMBA_CACHE_DIR": folder, "JAX_COMPILATION_CACHE_DIR": folder}
        caches["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        cold, *runs = (measure.python(SOLVER, library, n, cwd=folder, **caches) for n in range(6))
    training = statistics.median(float(run.output.split()[-1]) for run in runs)
    whole = statistics.median(run.seconds for run in runs)
    print(
        f"{library:9} training {training:7.3f} s, whole process {whole:5.1f} s, "
        f"with compilation {cold.seconds:5.1f} s",
        flush=True,
    )
