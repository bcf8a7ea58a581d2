"""The optimizers, by the names of `--method`."""

from typing import Any

from evo.optimizers.annealing import Annealer
from evo.optimizers.base import Optimizer

METHODS: dict[str, type[Optimizer[Any]]] = {"anneal": Annealer}
