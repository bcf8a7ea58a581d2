"""Draw schedules.svg."""

from pathlib import Path

import numpy as np

from evo.schedules import NOMINAL_STEPS, SCHEDULES
from evo.studies.reports.charts import curves
from evo.studies.reports.drawing import render

steps = np.arange(NOMINAL_STEPS, dtype=float)
lines = {name: np.vectorize(family.schedule(30))(steps) for name, family in SCHEDULES.items()}
chart = curves(steps, lines, "Schedules", ("Step k", "T / T0"))
Path(__file__).with_name("schedules.svg").write_bytes(render(chart, ["svg"])["svg"])
