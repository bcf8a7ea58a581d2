"""Surgery: move a trained network into a larger one that computes the same function."""

from itertools import pairwise

import numpy as np

from evo.errors import InputError
from evo.policies.parts import Activation, Layer, Network
from evo.support.arrays import Floats

# tanh(s x) / s is x to within (s x)**2 / 3, so a faint enough signal passes through a new layer.
_FAINT = 1e-2


def random_parameters(network: Network, rng: np.random.Generator) -> Floats:
    """Weights and biases of variance 1 / fan-in."""
    layers = []
    for fan_in, width in pairwise(network.shape):
        draws = rng.normal(0, fan_in**-0.5, (fan_in + 1) * width)
        layers.append(draws[: (fan_in + network.bias) * width])
    return np.concatenate(layers)


def grow(
    small: Network,
    parameters: Floats,
    large: Network,
    rng: np.random.Generator,
    *,
    keep_scale: bool = False,
) -> Floats:
    """The parameters with which `large` chooses as `small` does.

    The outputs keep their values up to a common positive factor, which is 1 with `keep_scale`.
    That is exact, except behind new tanh or sigmoid layers,
    which bend them by under 1e-4 for inputs of ordinary size.

    New units get random incoming weights and silent outgoing ones, so that they have something to
    offer from the first step on. That goes for new memory too, which follows the old. The old
    memory keeps its values, whatever the outputs' factor.
    """
    if small == large:
        return parameters
    _check_room(small, large)
    layers = small.layers(parameters)
    if not small.shared:
        layers[0] = _rewire_inputs(layers[0], small, large)
        layers[-1] = _rewire_outputs(layers[-1], small, large)
    layers = _balance(layers, large.activation)
    if not (keep_scale or large.threshold):
        layers[-1] = _normalize_ratings(layers[-1], small.memory)
    for _ in range(len(large.hidden) - len(small.hidden)):
        layers[-1:] = _pass_through(layers[-1], large, of_inputs=len(layers) == 1)
    grown = large.layers(random_parameters(large, rng))
    for (weights, biases), (room, room_biases) in zip(layers, grown, strict=True):
        fan_in, width = weights.shape
        if width > room.shape[1]:
            raise InputError(
                f"A {small} network does not fit in {large}: a layer of {room.shape[1]} units "
                f"needs at least {width}. Widen --hidden."
            )
        if biases.any() and not large.bias:
            raise InputError(f"A {small} network needs biases to become {large}. Pass --bias.")
        room[:, :width] = 0
        room[:fan_in, :width], room_biases[:width] = weights, biases
    return large.flatten(grown)


def _balance(layers: list[Layer], activation: Activation) -> list[Layer]:
    """The same outputs from weights of even size, so that one step size suits them all.

    ReLU units can pass scale on to the next layer.
    """
    balanced, carried = [], np.ones(len(layers[0].weights))
    for weights, biases in layers[:-1]:
        weights = weights * carried[:, None]
        norms = np.linalg.norm(np.vstack([weights, biases]), axis=0)
        carried = np.where((activation == "relu") & (norms > 0), norms, 1.0)
        balanced.append(Layer(weights / carried, biases / carried))
    return [*balanced, Layer(layers[-1].weights * carried[:, None], layers[-1].biases)]


def _normalize_ratings(last: Layer, memory: int) -> Layer:
    """The ratings' common scale is free. That of the memory is not, since it is fed back."""
    ratings, remembered = _split_outputs(last, memory)
    return _joined_outputs(ratings / (np.linalg.norm(ratings) or 1), remembered)


def _split_outputs(last: Layer, memory: int) -> list[Floats]:
    """The columns of the ratings and those of the memory, each with the biases as its last row."""
    return np.hsplit(np.vstack(last), [len(last.biases) - memory])


def _joined_outputs(ratings: Floats, remembered: Floats) -> Layer:
    rows = np.hstack([ratings, remembered])
    return Layer(rows[:-1], rows[-1])


def _check_room(small: Network, large: Network) -> None:
    lost = [name for name in small.observations if name not in large.observations]
    lost += [name for name in small.actions if name not in large.actions]
    if lost:
        problem = f"it would lose {', '.join(lost)}"
    elif (small.shared or large.shared) and small.inputs != large.inputs:
        problem = "a shared scorer keeps its inputs"
    elif large.memory < small.memory:
        problem = f"it would lose memory. Give --memory {small.memory} or more"
    elif len(large.hidden) < len(small.hidden):
        problem = "it would lose a layer"
    elif small.hidden and small.activation != large.activation:
        problem = "the activation differs"
    else:
        return
    raise InputError(f"A {small} network cannot grow into {large}: {problem}.")


def _rewire_inputs(layer: Layer, small: Network, large: Network) -> Layer:
    """Move each input's weights to its new row, and undo any change in its scaling."""
    weights, biases = np.zeros((len(large.inputs), len(layer.biases))), layer.biases
    observed, remembered = np.vsplit(layer.weights, [len(small.inputs)])
    for old, row in zip(small.inputs, observed, strict=True):
        index = large.observations.index(old.name)
        new = large.inputs[index]
        weights[index] = row * (new.spread / old.spread)
        biases = biases + row * ((new.center - old.center) / old.spread)
    return Layer(np.vstack([weights, remembered]), biases)


def _rewire_outputs(layer: Layer, small: Network, large: Network) -> Layer:
    """Give every action an output. A new action ties with the first, which wins the tie."""
    if (small.actions, small.threshold) == (large.actions, large.threshold):
        return layer
    rows, remembered = _split_outputs(layer, small.memory)
    if small.threshold is not None:
        rows = np.hstack([np.zeros_like(rows), rows])
        rows[-1, 0] = small.threshold
    known = [small.actions.index(name) if name in small.actions else 0 for name in large.actions]
    if list(dict.fromkeys(known)) != sorted(set(known)):
        raise InputError(f"The actions {small.actions} are in another order in {large.actions}.")
    rows = rows[:, known]
    if large.threshold is not None:
        rows = rows[:, 1:] - rows[:, :1]
        rows[-1] += large.threshold
    return _joined_outputs(rows, remembered)


def _pass_through(last: Layer, large: Network, *, of_inputs: bool) -> list[Layer]:
    """The output layer as two layers, with the activation between them having no effect."""
    fan_in, outputs = last.weights.shape
    if large.activation == "relu" and not of_inputs:
        return [Layer(np.eye(fan_in), np.zeros(fan_in)), last]
    if large.activation == "relu":  # x = relu(x) - relu(-x)
        split = np.hstack([np.eye(outputs), -np.eye(outputs)])
        return [Layer(last.weights @ split, last.biases @ split), Layer(split.T, np.zeros(outputs))]
    faint = _FAINT / (np.abs(np.vstack(last)).sum(axis=0).max() or 1)
    slope, middle = (1.0, 0.0) if large.activation == "tanh" else (0.25, 0.5)
    gain = 1 / (faint * slope)
    return [
        Layer(last.weights * faint, last.biases * faint),
        Layer(np.eye(outputs) * gain, np.full(outputs, -middle * gain)),
    ]
