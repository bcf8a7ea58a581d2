"""The compiled policy parts: networks, trees and tables, for one episode or for a pack of them."""

from typing import Any

import numpy as np

from evo.compiling.simd import (
    LANES,
    QUARTER,
    Pack,
    load,
    load_quarter,
    maximum,
    minimum,
    multiply_add,
    splat,
    store,
)
from evo.game import compiled
from evo.policies.compiled.layout import (
    RELU,
    TABLE,
    TANH,
    TANH_ABOVE,
    TANH_LIMIT,
    TANH_UNDER,
    TREE,
    Layout,
    PartRecord,
)
from evo.support.arrays import Flags, Floats32


@compiled
def tanh(x: Pack) -> Pack:
    """A minimax rational fit on [-8, 8]; with rounding it stays within 1e-6 of the true tanh."""
    x = minimum(maximum(x, -TANH_LIMIT), TANH_LIMIT)
    square = x * x
    above = multiply_add(square, TANH_ABOVE[0], TANH_ABOVE[1])
    above = multiply_add(square, above, TANH_ABOVE[2])
    above = multiply_add(square, above, TANH_ABOVE[3])
    under = multiply_add(square, TANH_UNDER[0], TANH_UNDER[1])
    under = multiply_add(square, under, TANH_UNDER[2])
    under = multiply_add(square, under, TANH_UNDER[3])
    under = multiply_add(square, under, TANH_UNDER[4])
    return x * above / under


@compiled
def squash(values: Floats32, count: int) -> None:
    """tanh in place, of up to a pack more than `count` values."""
    for at in range(0, count, LANES):
        store(values, at, tanh(load(values, at)))


@compiled
def _activate(x: Pack, activation: int) -> Pack:
    if activation == TANH:
        return tanh(x)
    if activation == RELU:
        return maximum(x, 0.0)
    return multiply_add(tanh(x * 0.5), 0.5, 0.5)


@compiled
def _forward(
    part: PartRecord, layout: Layout, weights: Floats32, units: Floats32, lanes: int
) -> int:
    """Fill `units` layer after layer from the inputs at its start; return where the outputs are.

    With `lanes` at 64, a pack holds one unit of 64 episodes. At 1 it holds 64 units of one
    episode, and may run past a layer's end, so both arrays need a pack of slack. The two add in
    the same order and agree to the bit.
    """
    row, source, fan_in = part.start, 0, part.inputs + part.memory
    for layer in range(part.depth):
        width = layout.layers[part.first_layer + layer]
        target, biases = source + fan_in, row + fan_in * width
        for unit in range(0, width, LANES // lanes):
            total = load(weights, (biases + unit) * lanes) if part.bias else splat(0.0)
            for index in range(fan_in):
                at = source + index
                signal = splat(units[np.uint64(at)]) if lanes == 1 else load(units, at * lanes)
                weight = load(weights, (row + index * width + unit) * lanes)
                total = multiply_add(weight, signal, total)
            if layer < part.depth - 1:
                total = _activate(total, part.activation)
            store(units, (target + unit) * lanes, total)
        row, source, fan_in = biases + part.bias * width, target, width
    return source


@compiled
def _forward_in_teams(part: PartRecord, layout: Layout, weights: Floats32, units: Floats32) -> int:
    """`_forward` where lanes 16 apart share their weights, which then stream four times as fast.

    Four units are summed at a time, and may run past a layer's end. They add in the same order.
    """
    row, source, fan_in = part.start, 0, part.inputs + part.memory
    for layer in range(part.depth):
        width = layout.layers[part.first_layer + layer]
        target, biases = source + fan_in, row + fan_in * width
        for unit in range(0, width, 4):
            a = b = c = d = splat(0.0)
            if part.bias:
                a, b, c, d = _four(weights, biases + unit)
            for index in range(fan_in):
                signal = load(units, (source + index) * LANES)
                for_a, for_b, for_c, for_d = _four(weights, row + index * width + unit)
                a, b = multiply_add(for_a, signal, a), multiply_add(for_b, signal, b)
                c, d = multiply_add(for_c, signal, c), multiply_add(for_d, signal, d)
            for offset, total in enumerate((a, b, c, d)):
                store(units, (target + unit + offset) * LANES, total)
        for at in range(target, target + width if layer < part.depth - 1 else 0):
            store(units, at * LANES, _activate(load(units, at * LANES), part.activation))
        row, source, fan_in = biases + part.bias * width, target, width
    return source


@compiled
def _four(weights: Floats32, first: int) -> tuple[Pack, Pack, Pack, Pack]:
    return (
        load_quarter(weights, first * QUARTER),
        load_quarter(weights, (first + 1) * QUARTER),
        load_quarter(weights, (first + 2) * QUARTER),
        load_quarter(weights, (first + 3) * QUARTER),
    )


@compiled
def decide_in_lanes(
    part: PartRecord,
    layout: Layout,
    weights: Floats32,
    teams: int,
    seen: Floats32,
    units: Floats32,
    chosen: Any,
    squashed: Floats32,
) -> None:
    """Set every lane's action, or the tanh of its outputs if `squashed` has room for them.

    Arrays are flat, with the lane or its team as the fastest axis. The memory stays in `units`,
    after the inputs.
    """
    if part.kind == TREE:
        chosen[:] = 0
        for _ in range(part.depth):  # Level by level, so that the lanes' loads overlap.
            for lane in range(LANES):
                chosen[lane] = _descend(part, layout, weights, seen, chosen[lane], lane, LANES)
        if len(squashed):
            for index in range(part.actions):
                for lane in range(LANES):
                    at = (_leaf(part, chosen[lane]) + index) * LANES + lane
                    squashed[index * LANES + lane] = weights[np.uint64(at)]
            squash(squashed, len(squashed))
            return
        for lane in range(LANES):
            action = np.int32(weights[np.uint64(_leaf(part, chosen[lane]) * LANES + lane)])
            chosen[lane] = layout.actions[np.uint64(part.first_action + action)]
        return
    for index in range(part.inputs):
        at = part.first_input + index
        value = load(seen, layout.inputs[at] * LANES)
        store(units, index * LANES, (value - layout.centers[at]) * layout.gains[at])
    if teams == LANES:
        outputs = _forward(part, layout, weights, units, LANES)
    else:
        outputs = _forward_in_teams(part, layout, weights, units)
    width = _action_outputs(part, layout)
    for index in range(len(squashed) // LANES):
        store(squashed, index * LANES, tanh(load(units, (outputs + index) * LANES)))
    if not len(squashed):
        _best_in_lanes(part, layout, units, outputs, chosen)
    for unit in range(part.memory):
        remembered = tanh(load(units, (outputs + width + unit) * LANES))
        store(units, (part.inputs + unit) * LANES, remembered)


@compiled
def forget_in_lane(part: PartRecord, units: Floats32, lane: int) -> None:
    for unit in range(part.inputs, part.inputs + part.memory):
        units[unit * LANES + lane] = 0


@compiled
def _action_outputs(part: PartRecord, layout: Layout) -> int:
    return int(layout.layers[part.first_layer + part.depth - 1] - part.memory)


@compiled
def _best_in_lanes(
    part: PartRecord, layout: Layout, units: Floats32, outputs: int, chosen: Any
) -> None:
    # A lone output is the second action's, and competes with the threshold.
    if _action_outputs(part, layout) < part.actions:
        outputs -= 1
        store(units, outputs * LANES, splat(part.threshold))
    best = units[outputs * LANES :]
    for lane in range(LANES):
        chosen[lane] = layout.actions[part.first_action]
    for index in range(1, part.actions):
        action, rival = layout.actions[part.first_action + index], best[index * LANES :]
        for lane in range(LANES):
            chosen[lane] = action if rival[lane] > best[lane] else chosen[lane]
        store(best, 0, maximum(load(rival, 0), load(best, 0)))


@compiled
def _descend(
    part: PartRecord,
    layout: Layout,
    nodes: Floats32,
    seen: Floats32,
    node: int,
    lane: int,
    lanes: int,
) -> int:
    """One level down a complete tree, which is its (input, threshold) pairs and then its leaves."""
    index = np.uint64  # Unsigned, which spares Numba's check for counting from the end.
    at = (part.start + 2 * node) * lanes + lane
    observation = layout.inputs[index(part.first_input + np.int32(nodes[index(at)]))]
    return int(2 * node + 1 + (seen[index(observation * lanes + lane)] > nodes[index(at + lanes)]))


@compiled
def _leaf(part: PartRecord, node: int) -> int:
    """A leaf's place among the parameters."""
    tests = (1 << part.depth) - 1
    width = part.actions if part.output_leaves else 1
    return int(part.start + 2 * tests + (node - tests) * width)


@compiled
def table_row(part: PartRecord, layout: Layout, seen: Floats32) -> int:
    """Where the values for the observed state begin among the parameters."""
    row = 0
    for index in range(part.inputs):
        count, value = (
            layout.layers[part.first_layer + index],
            seen[layout.inputs[part.first_input + index]],
        )
        row = row * count + (int(min(value, count - 1)) if value > 0 else 0)
    return int(part.start + row * part.actions)


@compiled
def rate_actions(
    part: PartRecord,
    layout: Layout,
    parameters: Floats32,
    seen: Floats32,
    units: Floats32,
    legal: Flags,
    memory: Floats32,
) -> None:
    """Put an output for each of the part's actions at the start of `units`, and renew `memory`."""
    if part.kind == TREE:
        node = 0
        for _ in range(part.depth):
            node = _descend(part, layout, parameters, seen, node, 0, 1)
        leaf = _leaf(part, node)
        for index in range(part.actions):
            is_named = index == parameters[leaf]
            units[index] = parameters[leaf + index] if part.output_leaves else is_named
        return
    if part.kind == TABLE:
        start = table_row(part, layout, seen)
        for index in range(part.actions):
            units[index] = parameters[start + index]
        return
    remembered, layers = units[part.actions :], units[part.actions + part.memory :]
    units[0], width, best = part.threshold, _action_outputs(part, layout), -1
    for row in range(part.actions if part.shared else 1):
        if part.shared and not legal[layout.actions[part.first_action + row]]:
            continue
        for index in range(part.inputs):
            at = np.uint64(part.first_input + row * part.inputs + index)
            value = seen[np.uint64(layout.inputs[at])]
            layers[index] = (value - layout.centers[at]) * layout.gains[at]
        for unit in range(part.memory):
            layers[part.inputs + unit] = memory[unit]
        outputs = _forward(part, layout, parameters, layers, 1)
        first = row if part.shared else part.actions - width
        for index in range(width):
            units[first + index] = layers[outputs + index]
        if part.memory and (best < 0 or units[row] > units[best]):
            best = row
            for unit in range(part.memory):
                remembered[unit] = layers[outputs + width + unit]
    if best >= 0:
        squash(remembered, part.memory)
        for unit in range(part.memory):
            memory[unit] = remembered[unit]


@compiled
def best_action(part: PartRecord, layout: Layout, outputs: Floats32, legal: Flags) -> int:
    """The legal action with the highest output, the first of them on a tie."""
    chosen, best = -1, np.float32(0)
    for index in range(part.actions):
        action = layout.actions[part.first_action + index]
        if legal[action] and (chosen < 0 or outputs[index] > best):
            chosen, best = action, outputs[index]
    return chosen if chosen >= 0 else int(legal.argmax())
