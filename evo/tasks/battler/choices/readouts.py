"""How a network's outputs stand for a choice (Kientz, 2022, section 4.4)."""

from typing import Literal

import numpy as np

from evo.support.arrays import Floats, Floats32, Ints

type Readout = Literal["highest", "extremes", "positions"]


def targets(readout: Readout, options: Ints, units: int) -> Floats:
    """[option, output]: the outputs that mean each option, which is a row of one slot or two."""
    if readout == "positions":  # Two outputs, each pointing at the middle of a unit's share.
        return np.asarray((2 * options + 1) / units - 1)
    marks = np.eye(units)[options]
    if readout == "extremes":  # The unit behind wants forward, and the one in front wants back.
        return np.asarray(marks[:, 1] - marks[:, 0])
    return np.asarray(2 * marks.sum(axis=1) - 1)


def chosen(readout: Readout, options: Ints, units: int, outputs: Floats32) -> Ints:
    """The option that the last axis of `outputs` stands for."""
    if readout == "positions":
        outputs = np.sort(outputs, axis=-1)
        distances = np.square(outputs[..., None, :] - targets(readout, options, units)).sum(axis=-1)
        return np.asarray(distances.argmin(axis=-1))
    agreement = outputs @ targets(readout, options, units).T
    return np.asarray((np.abs(agreement) if readout == "extremes" else agreement).argmax(axis=-1))
