"""Check a card against the CPU, step by step.

Two devices that round one logarithm differently soon play different games. So the card is put back
on the CPU's state before every step, and what it makes of that state is compared.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.arenas.batch import Batch
from evo.engine.one_by_one import Recorder
from evo.errors import InputError
from evo.support.arrays import Flags

STEPS = 500
ROUNDING = 1e-4
"""Of a value's largest size in the episode."""
CLOSE_CALLS = 0.02
"""The share of steps in which rounding may tip a comparison, and so change more than a digit."""


def check_agreement(episode: Batch) -> None:
    ours, theirs = (_recorder(episode) for _ in range(2))
    scores, decisions = episode.on_threads(1, ours)
    steps = min(scores.steps, STEPS) + 1
    episode.on_card(theirs._replace(guide=ours.states[:steps]))
    moves = np.flatnonzero(ours.decisions[:decisions, 0] < STEPS)
    for subject, differs in {
        "observations or actions": _differ(ours.decisions[moves], theirs.decisions[moves]),
        "policy's outputs": _differ(ours.outputs[moves], theirs.outputs[moves]),
        "states": _differ(ours.states[:steps], theirs.states[:steps]),
    }.items():
        if differs.sum() > CLOSE_CALLS * len(differs):
            raise InputError(
                f"On the card, the {subject} differ from the CPU's in {differs.sum()} of "
                f"{len(differs)} steps of {episode.name}, with seed {episode.seeds[0]}. "
                "Use --device cpu."
            )


def _recorder(episode: Batch) -> Recorder:
    outputs = np.zeros((STEPS, len(episode.game.actions)), np.float32)
    return Recorder.of(episode.game, STEPS, STEPS + 1)._replace(outputs=outputs)


def _differ(ours: NDArray[Any], theirs: NDArray[Any]) -> Flags:
    """For each step."""
    if ours.dtype.names:
        fields = [_differ(ours[name], theirs[name]) for name in ours.dtype.names]
        return np.asarray(np.any(fields, axis=0))
    is_same = ours == theirs
    if ours.dtype.kind in "fc":
        sizes = np.nan_to_num(np.abs(ours), posinf=0).max(axis=0, initial=1)
        is_same = np.isclose(ours, theirs, rtol=0, atol=ROUNDING * sizes, equal_nan=True)
    return np.asarray(~is_same.all(axis=tuple(range(1, ours.ndim))))
