"""The time and memory of comparisons and of the built-in studies.

python benchmarks/comparing.py [STUDY ...]
"""

import sys
import tempfile
from pathlib import Path

import measure
import numpy as np

ROWS = 1_000_000


def show(label: str, run: measure.Measured) -> None:
    print(f"{label}: {run.seconds:.1f} s, {run.megabytes:.0f} MB", flush=True)


measure.evo("evaluate paper-net")  # compiles
show("Two Dino policies, 1,000 games", measure.evo("compare paper-net paper-tree"))
with tempfile.TemporaryDirectory() as folder:
    rng = np.random.default_rng(0)
    for name in "ab":
        rows = np.column_stack([rng.permutation(ROWS), rng.normal(3000, 250, ROWS)])
        np.savetxt(Path(folder, f"{name}.csv"), rows, "%d,%.6f", header="seed,score", comments="")
    show("Two files of a million shuffled rows", measure.evo("compare a.csv b.csv", folder))
    np.savetxt(Path(folder, "few.txt"), rng.normal(size=8))
    np.savetxt(Path(folder, "many.txt"), rng.normal(size=100_000))
    show("8 scores against 100,000", measure.evo("compare few.txt many.txt", folder))
    rows = np.indices((5, 60, 5, 200)).reshape(4, -1).T
    rows = np.column_stack([rows, rng.normal(size=len(rows))])
    header = {"header": "method,task,seed,step,score", "comments": ""}
    np.savetxt(Path(folder, "suite.csv"), rows, "m%d,t%d,%d,%d,%.6f", **header)
    line = "compare suite.csv --normalize 0,1"
    show("5 methods, 60 tasks, 5 runs, 200 steps", measure.evo(line, folder))
for study in sys.argv[1:]:
    run = measure.evo(f"study {study} --out {Path('runs', study).resolve()}")
    show(study, run)
    print(run.output)
