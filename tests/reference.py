"""Plain NumPy truths to check the compiled code against."""

import numpy as np

from evo.policies.parts import Input, Network

ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2),
}


def outputs(network, parameters, observations):
    """One column an action. `observations` maps names to equally long arrays."""
    x = np.column_stack([(observations[i.name] - i.center) / i.spread for i in network.inputs])
    *hidden, last = network.layers(parameters)
    for weights, biases in hidden:
        x = ACTIVATIONS[network.activation](x @ weights + biases)
    x = x @ last.weights + last.biases
    if network.threshold is None:
        return x
    return np.column_stack([np.full(len(x), network.threshold), x])


def network(inputs, actions, **shape):
    return Network(inputs=[Input(name=name) for name in inputs], actions=tuple(actions), **shape)
