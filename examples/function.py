"""A fitness function: fit a damped wave to measurements.

evo evolve --task examples/function.py:fit
evo evolve --task examples/function.py:identify
"""

import numpy as np

import evo

TIMES = np.linspace(0, 5, 100)


def wave(amplitude, decay, frequency, shape=np.cos):
    return amplitude * np.exp(-decay * TIMES) * shape(frequency * TIMES)


MEASURED = wave(2.0, 0.4, 3.0)


@evo.function(bounds=[(0, 5), (0, 2), (0, 10)])
def fit(x):
    return -np.mean((wave(*x) - MEASURED) ** 2)


@evo.function(
    space={
        "amplitude": {"low": 0.0, "high": 5.0},
        "decay": {"low": 0.001, "high": 10.0, "log": True},
        "frequency": {"low": 1, "high": 10},
        "shape": [np.sin, np.cos, np.tanh],
    }
)
def identify(amplitude, decay, frequency, shape):
    """With named parameters: a real, a log scale, a whole number and a choice."""
    return -np.mean((wave(amplitude, decay, frequency, shape) - MEASURED) ** 2)
