"""Draw schedules.svg."""

from pathlib import Path

import numpy as np

from evo.reports.charts import curves
from evo.reports.drawing import render
from evo.schedules import NOMINAL_STEPS, SCHEDULES

steps = np.arange(NOMINAL_STEPS, dtype=float)
lines = {name: np.vectorize(family.schedule(30))(steps) for name, family in SCHEDULES.items()}
chart = curves(steps, lines, "Schedules", ("Step k", "T / T0"))
Path(__file__).with_name("schedules.svg").write_bytes(render(chart, ["svg"])["svg"])
