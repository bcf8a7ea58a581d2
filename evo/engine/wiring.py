"""Flatten policy parts into the arrays that compiled code reads."""

from collections.abc import Mapping, Sequence

import numpy as np

from evo.arena import Arena
from evo.engine import parts as codes
from evo.engine.parts import PART, Wiring
from evo.policies.parts import Input, Network, Part, Script

_KINDS = {"mlp": codes.NETWORK, "tree": codes.TREE, "script": codes.SCRIPT}
_ACTIVATIONS = {"tanh": codes.TANH, "relu": codes.RELU, "sigmoid": codes.SIGMOID}


def wire(arena: Arena, players: Sequence[Mapping[str, Part]]) -> Wiring:
    table = np.zeros((len(players), len(arena.decisions)), PART)
    inputs: list[Input] = []
    actions: list[str] = []
    layers: list[int] = []
    for row, parts in zip(table, players, strict=True):
        start = 0
        for decision, part in parts.items():
            entry = row[list(arena.decisions).index(decision)]
            entry["kind"], entry["start"] = _KINDS[part.kind], start
            start += part.size
            if isinstance(part, Script):
                entry["script"] = arena.scripts.index(part.name)
                continue
            entry["first_input"], entry["inputs"] = len(inputs), len(part.observations)
            entry["first_action"], entry["actions"] = len(actions), len(part.actions)
            actions += part.actions
            if isinstance(part, Network):
                entry["first_layer"], entry["depth"] = len(layers), len(part.hidden) + 1
                entry["activation"], entry["bias"] = _ACTIVATIONS[part.activation], part.bias
                entry["threshold"] = part.threshold or 0
                inputs += part.inputs
                layers += part.shape[1:]
            else:
                entry["depth"] = part.depth
                inputs += [Input(name=name) for name in part.observations]
    places = {name: index for index, name in enumerate(arena.observations)}
    return Wiring(
        table,
        np.array([places[entry.name] for entry in inputs], np.int64),
        np.array([entry.center for entry in inputs], np.float32),
        np.array([1 / entry.spread for entry in inputs], np.float32),
        np.array([arena.actions.index(name) for name in actions], np.int32),
        np.array(layers, np.int64),
    )
