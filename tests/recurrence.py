"""One step of a recurrent network in plain NumPy."""

import numpy as np
from reference import ACTIVATIONS


def step(network, parameters, observation, memory, legal):
    """A rating for each action, and the next memory. `observation` maps names to numbers."""
    scaled = [(observation[i.name] - i.center) / i.spread for i in network.inputs]
    rows = np.reshape(scaled, (len(network.actions) if network.shared else 1, -1))
    x = np.hstack([rows, np.tile(memory, (len(rows), 1))])
    *hidden, last = network.layers(parameters)
    for weights, biases in hidden:
        x = ACTIVATIONS[network.activation](x @ weights + biases)
    ratings, offers = np.hsplit(x @ last.weights + last.biases, [network.shape[-1] - len(memory)])
    ratings = np.append([] if network.threshold is None else network.threshold, ratings)
    if not network.shared:
        return ratings, np.tanh(offers[0])
    best = np.where(legal, ratings, -np.inf).argmax()
    return ratings, np.tanh(offers[best]) if legal.any() else memory
