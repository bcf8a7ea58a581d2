"""Networks as the paper has them: on unscaled inputs, and from weights that are all positive."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from evo.authoring import Architecture, Arena, NetworkTask
from evo.game import Scale
from evo.support.arrays import Floats
from evo.support.records import Record


class PaperSettings(Record):
    scaled: bool = True
    start: Literal["normal", "uniform"] = "normal"
    """Random weights: normal with variance 1 / fan-in, or uniform on [0, 1)."""


class PaperNetworkTask(NetworkTask):
    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        self.settings = PaperSettings.checked(architecture.model_extra)
        super().__init__(arena, architecture)

    def scales(self, arena: Arena) -> Mapping[str, Scale]:
        return arena.scales if self.settings.scaled else dict.fromkeys(arena.scales, Scale())

    def sample(self, rng: np.random.Generator) -> Floats:
        return rng.random(self.size) if self.settings.start == "uniform" else super().sample(rng)
