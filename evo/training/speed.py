"""Which kernel a compiled game gets, how fast it runs, and what holds it back."""

from collections.abc import Iterator, Sequence
from time import process_time
from typing import Literal, NamedTuple

import numpy as np

from evo.arenas.compiled import CompiledArena
from evo.arenas.kernel_choice import obstacles_to_lanes
from evo.arenas.scores import Context
from evo.compiling.inspection import Vectorization, vectorization_of
from evo.engine.lanes import lane_kernel
from evo.policies.policy import Policy
from evo.support.seeds import Purpose, episode_seeds
from evo.support.user_code import quoted_line

TIMED_SECONDS = 0.1  # of the CPU, so that other programs do not count
SEED_COUNTS = [4**power for power in range(1, 9)]


class Speed(NamedTuple):
    kernel: Literal["lanes", "one by one"]
    steps_per_second: float
    """On one core, with the policy's time included."""
    weights: int
    """Of the untrained policies that were timed."""
    obstacles: list[str]
    """A sentence for each thing that holds it back."""


def measure_speed(arena: CompiledArena, policies: Sequence[Policy], context: Context) -> Speed:
    """The policies share one architecture."""
    parts, vectors = policies[0].parts, np.array([policy.vector for policy in policies])
    arena.play_here(parts, vectors, episode_seeds(Purpose.TRAINING, 0, SEED_COUNTS[0]), context, 1)
    for count in SEED_COUNTS:
        seeds, start = episode_seeds(Purpose.TRAINING, 0, count), process_time()
        steps = arena.play_here(parts, vectors, seeds, context, 1).steps
        if (seconds := process_time() - start) > TIMED_SECONDS:
            break
    rate, weights = steps / max(seconds, 1e-3), vectors.shape[1]
    if obstacles := list(obstacles_to_lanes(arena.game, parts, count)):
        return Speed("one by one", rate, weights, obstacles)
    return Speed("lanes", rate, weights, list(_advice(vectorization_of(lane_kernel(arena.game)))))


def _advice(found: Vectorization) -> Iterator[str]:
    for name in found.library_calls:
        origin = " (from // or divmod on floats)" if name == "fmod" else ""
        yield f"The rules call the C library's {name}{origin}, which takes one lane at a time."
    if not found.is_scalar:
        return
    scalar = "The rules did not become vector code"
    for place in found.inner_loops:
        yield f"{scalar}: {quoted_line(*place)} This loop is long, or its length is no constant."
    if found.calls_helper:
        yield f"{scalar}: they call a function that is not inlined. Mark yours with @evo.compiled."
    if not (found.inner_loops or found.calls_helper or found.library_calls):
        yield f"{scalar}. The usual cause is an array field with an index that is no constant."
