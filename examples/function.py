"""A fitness function: fit a damped wave to measurements.

evo evolve --task examples/function.py:fit
"""

import numpy as np

import evo

TIMES = np.linspace(0, 5, 100)


def wave(amplitude, decay, frequency):
    return amplitude * np.exp(-decay * TIMES) * np.cos(frequency * TIMES)


MEASURED = wave(2.0, 0.4, 3.0)


@evo.function(bounds=[(0, 5), (0, 2), (0, 10)])
def fit(x):
    return -np.mean((wave(*x) - MEASURED) ** 2)
