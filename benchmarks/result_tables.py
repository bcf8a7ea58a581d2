"""How often whole tables get a verdict, read as `evo compare` reads them.

python benchmarks/result_tables.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd

from evo.studies.results.sources import Reading
from evo.studies.results.verdicts import Verdicts

TRIALS = int(sys.argv[1]) if sys.argv[1:] else 1000
rng = np.random.default_rng(0)


def table(tasks: int, runs: int, steps: int, effect: float = 0) -> pd.DataFrame:
    method, task, seed, step = np.indices((2, tasks, runs, steps)).reshape(4, -1)
    levels = rng.normal(size=(2, tasks, runs))[method, task, seed] + effect * method
    noise = rng.normal(0, 0.1, len(step)) * (steps > 1)
    score = (levels + 5 * (1 - 0.8 ** (step + 1)) + noise) * 10.0 ** (task % 4)
    keys = {"method": np.array(["a", "b"])[method], "task": task, "seed": seed, "step": step * 100}
    return pd.DataFrame(keys | {"score": score})


def repeated_runs() -> pd.DataFrame:
    once = table(1, 3, 20)
    return pd.concat([once.assign(seed=once["seed"] + 3 * copy) for copy in range(4)])


CASES = {
    "No effect: curves with seeds": lambda: table(1, 5, 20),
    "No effect: curves without seeds": lambda: table(1, 5, 20).drop(columns="seed"),
    "No effect: ten tasks": lambda: table(10, 5, 1).drop(columns="step"),
    "No effect: each run four times": repeated_runs,
    "One deviation on ten tasks": lambda: table(10, 5, 1, effect=1).drop(columns="step"),
}
reading = Reading.of({}, None, False)
for name, make in CASES.items():
    analyses = (Verdicts.of(reading.evidence({"": [make()]}), None).analysis for _ in range(TRIALS))
    share = np.mean([analysis.pairs[0].winner is not None for analysis in analyses])
    print(f"{name}: {share:.1%} of {TRIALS:,} get a verdict", flush=True)
