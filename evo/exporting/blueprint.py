"""A policy as plain lists, in the one form that all exports are made from.

A network rates each of its `rows` of inputs, and a tree or a table picks one of its `ratings`.
Either way there is then one number for each of the part's `actions`, and the highest legal wins.

The recurrent units of all decisions lie in one array, `memory` long. A recurrent network's own
`memory` is its start and end there. These units follow each row's inputs, and as many outputs
follow each row's ratings. Memory can amplify rounding until other actions win, so with it the
exports in source code round as the engine does: they sum in its order, and use its `tanh`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError
from evo.policies.compiled.layout import TANH_ABOVE, TANH_LIMIT, TANH_UNDER
from evo.policies.parts import Layer, Network, Reader, Table, Tree
from evo.policies.policy import Policy
from evo.support.arrays import Floats

type Blueprint = dict[str, Any]

_TANH: dict[str, ArrayLike] = {"above": TANH_ABOVE, "under": TANH_UNDER, "limit": TANH_LIMIT}


def blueprint(policy: Policy) -> Blueprint:
    interface = policy.interface
    places = {name: index for index, name in enumerate(interface.observations)}
    decisions = [
        {
            "name": name,
            "kind": part.kind,
            "actions": [interface.actions.index(action) for action in part.actions],
            **_contents(part, values, [places[seen] for seen in part.observations]),
        }
        for name, (part, values) in policy.pieces().items()
        if isinstance(part, Reader)
    ]
    if not decisions:
        raise InputError(f"Only networks, trees and tables can be exported, not a {policy}.")
    memory = 0
    for decision in decisions:
        if isinstance(part := policy.parts[str(decision["name"])], Network) and part.memory:
            decision["memory"] = [memory, memory + part.memory]
            memory += part.memory
    whole = {"task": policy.task.name, "decisions": decisions, "memory": memory}
    tanh = {name: _exactly(numbers) for name, numbers in _TANH.items()}
    return interface.model_dump(mode="json") | whole | {"tanh": tanh}


def _contents(part: Reader, values: Floats, inputs: list[int]) -> dict[str, Any]:
    if isinstance(part, Network):
        return _network(part, values, inputs)
    if isinstance(part, Table):
        ratings = _as_float32(values.reshape(-1, len(part.actions)))
        return {"inputs": inputs, "counts": list(part.states.values()), "ratings": ratings}
    return _tree(part, values, inputs)


def _network(network: Network, values: Floats, inputs: list[int]) -> dict[str, Any]:
    layers, rows = network.layers(values), (-1, network.shape[0] - network.memory)
    if network.threshold is not None:  # The first action's rating is that constant.
        weights, biases = layers[-1]
        layers[-1] = Layer(
            np.insert(weights, 0, 0, axis=1), np.insert(biases, 0, network.threshold)
        )
    listed = _exactly if network.memory else _as_float32
    return {
        "rows": np.reshape(inputs, rows).tolist(),
        "centers": listed(np.reshape([entry.center for entry in network.inputs], rows)),
        "gains": listed(np.reshape([1 / entry.spread for entry in network.inputs], rows)),
        "activation": network.activation,
        "layers": [{"weights": listed(w.T), "biases": listed(b)} for w, b in layers],
    }


def _tree(tree: Tree, values: Floats, inputs: list[int]) -> dict[str, Any]:
    tests, leaves = np.split(values, [2 * tree.tests])
    ratings = leaves if tree.output_leaves else np.eye(len(tree.actions))[leaves.astype(int)]
    return {
        "inputs": [inputs[int(index)] for index in tests[::2]],
        "thresholds": _as_float32(tests[1::2]),
        "ratings": _as_float32(ratings.reshape(tree.tests + 1, -1)),
    }


def _exactly(values: ArrayLike) -> Any:
    """The engine's float32 values, also where they are read as float64."""
    return np.asarray(values, np.float32).tolist()


def _as_float32(values: ArrayLike) -> Any:
    """In the fewest digits that give the engine's float32 values."""
    return np.asarray(values, np.float32).astype(str).astype(np.float64).tolist()
