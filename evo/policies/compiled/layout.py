"""Flatten policy parts into the arrays that compiled code reads."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.compiling.simd import LANES
from evo.policies.interface import Interface
from evo.policies.parts import Input, Network, Part, Reader, Script, Tree
from evo.support.arrays import Floats, Floats32

NETWORK, TREE, TABLE, SCRIPT = range(4)
TANH, RELU, SIGMOID = range(3)
# tanh(x) is x times the ratio of these polynomials in x * x, highest power first.
TANH_ABOVE = (1.1420468527e-05, 2.9502556808e-03, 1.2924951916e-01, 1.0)
TANH_UNDER = (2.4567590685e-07, 2.3856227092e-04, 2.3812402480e-02, 4.6258181311e-01, 1.0)
TANH_LIMIT = 8.0

PART = np.dtype(
    [
        ("kind", np.int64),
        ("start", np.int64),  # of its parameters, in the policy's vector
        ("first_input", np.int64),
        ("inputs", np.int64),
        ("first_action", np.int64),
        ("actions", np.int64),
        ("first_layer", np.int64),
        ("depth", np.int64),  # layers of weights, or levels of tests
        ("activation", np.int64),
        ("bias", np.int64),
        ("script", np.int64),
        ("output_leaves", np.int64),
        ("shared", np.int64),
        ("memory", np.int64),
        ("threshold", np.float32),
    ],
    align=True,
)
type PartRecord = Any


class Layout(NamedTuple):
    """Policies as flat arrays. Each part names its stretch of the arrays after the first."""

    parts: NDArray[np.void]  # [player, decision]
    inputs: NDArray[np.int64]  # indices of the game's observations
    centers: Floats32
    gains: Floats32
    actions: NDArray[np.int32]  # indices of the game's actions
    layers: NDArray[np.int64]  # units in each layer, or states of each of a table's inputs


_KINDS = {"mlp": NETWORK, "tree": TREE, "table": TABLE, "script": SCRIPT}
_ACTIVATIONS = {"tanh": TANH, "relu": RELU, "sigmoid": SIGMOID}


def lay_out(
    interface: Interface,
    players: Sequence[Mapping[str, Part]],
    decisions: Sequence[str],
    scripts: Sequence[str] = (),
) -> Layout:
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
                entry["inputs"] = part.shape[0] - part.memory
                entry["shared"], entry["memory"] = part.shared, part.memory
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
    return Layout(
        table,
        np.array([places[entry.name] for entry in inputs], np.int64),
        np.array([entry.center for entry in inputs], np.float32),
        np.array([1 / entry.spread for entry in inputs], np.float32),
        np.array([interface.actions.index(name) for name in actions], np.int32),
        np.array(layers, np.int64),
    )


def units_needed(layout: Layout) -> int:
    layers = len(layout.inputs) + int(layout.layers.sum())
    return layers + len(layout.actions) + 2 * memory_needed(layout)


def memory_needed(layout: Layout) -> int:
    return int(layout.parts["memory"].max(initial=0))


def padded(rows: Floats | Sequence[Floats]) -> Floats32:
    """Rows in float32, with a pack of slack after each for the loads that overrun a layer."""
    table = np.zeros((len(rows), max(map(len, rows), default=0) + LANES), np.float32)
    if isinstance(rows, np.ndarray):
        table[:, : rows.shape[1]] = rows
    else:
        for padded_row, row in zip(table, rows, strict=True):
            padded_row[: len(row)] = row
    return table
