"""Flatten policy parts into the arrays that compiled code reads."""

from collections.abc import Mapping, Sequence

import numpy as np

from evo.arrays import Floats, Singles
from evo.engine import parts as codes
from evo.engine.parts import PART, Wiring
from evo.engine.simd import LANES
from evo.policies.interface import Interface
from evo.policies.parts import Input, Network, Part, Reader, Script, Tree

_KINDS = {"mlp": codes.NETWORK, "tree": codes.TREE, "table": codes.TABLE, "script": codes.SCRIPT}
_ACTIVATIONS = {"tanh": codes.TANH, "relu": codes.RELU, "sigmoid": codes.SIGMOID}


def wire(
    interface: Interface,
    players: Sequence[Mapping[str, Part]],
    decisions: Sequence[str],
    scripts: Sequence[str] = (),
) -> Wiring:
    table = np.zeros((len(players), len(decisions)), PART)
    inputs: list[Input] = []
    actions: list[str] = []
    layers: list[int] = []
    for row, parts in zip(table, players, strict=True):
        start = 0
        for decision, part in parts.items():
            entry = row[decisions.index(decision)]
            entry["kind"], entry["start"] = _KINDS[part.kind], start
            start += part.size
            if isinstance(part, Script):
                entry["script"] = scripts.index(part.name)
            if not isinstance(part, Reader):
                continue
            entry["first_input"], entry["inputs"] = len(inputs), len(part.observations)
            entry["first_action"], entry["actions"] = len(actions), len(part.actions)
            actions += part.actions
            if isinstance(part, Network):
                entry["first_layer"], entry["depth"] = len(layers), len(part.hidden) + 1
                entry["activation"], entry["bias"] = _ACTIVATIONS[part.activation], part.bias
                entry["threshold"] = part.threshold or 0
                entry["inputs"], entry["shared"] = part.shape[0], part.shared
                inputs += part.inputs
                layers += part.shape[1:]
                continue
            inputs += [Input(name=name) for name in part.observations]
            if isinstance(part, Tree):
                entry["depth"], entry["output_leaves"] = part.depth, part.output_leaves
            else:
                entry["first_layer"] = len(layers)
                layers += part.states.values()
    places = {name: index for index, name in enumerate(interface.observations)}
    return Wiring(
        table,
        np.array([places[entry.name] for entry in inputs], np.int64),
        np.array([entry.center for entry in inputs], np.float32),
        np.array([1 / entry.spread for entry in inputs], np.float32),
        np.array([interface.actions.index(name) for name in actions], np.int32),
        np.array(layers, np.int64),
    )


def units_needed(wiring: Wiring) -> int:
    return len(wiring.inputs) + len(wiring.actions) + int(wiring.layers.sum())


def padded(rows: Floats | Sequence[Floats]) -> Singles:
    """Rows in float32, with a pack of slack after each for the loads that overrun a layer."""
    table = np.zeros((len(rows), max(map(len, rows), default=0) + LANES), np.float32)
    if isinstance(rows, np.ndarray):
        table[:, : rows.shape[1]] = rows
    else:
        for padded_row, row in zip(table, rows, strict=True):
            padded_row[: len(row)] = row
    return table
