"""Networks as the paper has them: from weights that are all positive."""

from typing import Literal

import numpy as np

from evo.authoring import Architecture, Arena, NetworkTask
from evo.support.arrays import Floats
from evo.support.records import Record


class PaperSettings(Record):
    start: Literal["normal", "uniform"] = "normal"
    """Random weights: normal with variance 1 / fan-in, or uniform on [0, 1)."""


class PaperNetworkTask(NetworkTask):
    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        self.settings = PaperSettings.checked(architecture.model_extra)
        super().__init__(arena, architecture)

    def sample(self, rng: np.random.Generator) -> Floats:
        return rng.random(self.size) if self.settings.start == "uniform" else super().sample(rng)
