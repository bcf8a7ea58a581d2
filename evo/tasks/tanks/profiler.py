"""A naive Bayes classifier over discrete attributes, which tells an opponent's type."""

from collections.abc import Sequence

import numpy as np

from evo.game import compiled
from evo.support.arrays import Floats32


def fit(samples: Sequence[Floats32], counts: Sequence[int]) -> Floats32:
    """Log likelihoods [attribute, state, type] with Laplace's smoothing.

    `samples` has an array [row, attribute] for each type, and `counts` each attribute's states.
    """
    evidence = np.zeros((len(counts), max(counts), len(samples)), np.float32)
    for kind, rows in enumerate(samples):
        for attribute, count in enumerate(counts):
            tally = np.bincount(rows[:, attribute].astype(int), minlength=count) + 1
            evidence[attribute, :count, kind] = np.log(tally / tally.sum())
    return evidence


@compiled
def believe(evidence: Floats32, states: Floats32, beliefs: Floats32) -> None:
    """The chance of each type, from equal priors."""
    total = 0.0
    for kind in range(len(beliefs)):
        logarithm = 0.0
        for attribute in range(len(states)):
            logarithm += evidence[attribute, int(states[attribute]), kind]
        beliefs[kind] = np.exp(logarithm)
        total += beliefs[kind]
    for kind in range(len(beliefs)):
        beliefs[kind] /= total
