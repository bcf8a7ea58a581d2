"""Compiled policies for games that are stepped from Python."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from evo.compiling.cache import Kernel, compile_by, kernel
from evo.compiling.simd import LANES
from evo.policies.compiled.forward import best_action, rate_actions
from evo.policies.compiled.layout import Layout, lay_out, memory_needed, padded, units_needed
from evo.policies.interface import Interface
from evo.policies.parts import Network, Part, Script, Tree
from evo.support.arrays import Flags, Floats, Floats32, Ints

_EXPONENT = 0x7F800000  # All set in NaN and infinity. Fast math may drop a test of the value.


@cache
def _response_kernel() -> Kernel:
    def respond(
        parts: Any,
        inputs: Ints,
        centers: Floats32,
        gains: Floats32,
        actions: Any,
        layers: Ints,
        decision: int,
        candidates: Floats32,
        players: Ints,
        rows: Ints,
        seen: Floats32,
        legal: Flags,
        memories: Floats32,
        units: Floats32,
        chosen: Ints,
        outputs: Floats32,
    ) -> int:
        """Returns a slot that sees NaN or infinity, or else -1."""
        # The layout comes apart because Numba takes microseconds to find a tuple's type.
        layout, part = Layout(parts, inputs, centers, gains, actions, layers), parts[0, decision]
        faulty = -1
        for slot in range(len(players)):
            if players[slot] >= 0:
                parameters, row = candidates[players[slot]], rows[slot]
                for value in seen[row]:
                    if np.float32(value).view(np.uint32) & _EXPONENT == _EXPONENT:
                        faulty = slot
                memory = memories[slot, decision]
                rate_actions(part, layout, parameters, seen[row], units, legal[row], memory)
                chosen[slot] = best_action(part, layout, units, legal[row])
                for output in range(outputs.shape[1]):
                    outputs[slot, output] = units[output]
        return faulty

    return kernel(respond)


class Actor:
    """Acts in several episodes at once, each in a slot with a candidate of its own."""

    def __init__(
        self, interface: Interface, parts: Mapping[str, Part], candidates: Floats, slots: int
    ) -> None:
        self.interface = interface
        self.players = np.full(slots, -1, np.int64)
        """The candidate in each slot, or -1."""
        self.seen = np.zeros((slots, len(interface.observations)), np.float32)
        self.legal = np.ones((slots, len(interface.actions)), np.bool_)
        self.faulty = -1
        """A slot that saw NaN or infinity at the last decision, or -1."""
        scripts = [part.name for part in parts.values() if isinstance(part, Script)]
        self._layout = lay_out(interface, [parts], list(parts), scripts)
        self.memories = np.zeros((slots, len(parts), memory_needed(self._layout)), np.float32)
        """[slot, decision, unit]. Whoever starts an episode clears its slot."""
        self.chosen = np.zeros(slots, np.int64)
        outputs = len(interface.actions) if interface.controls else 0
        self.outputs = np.zeros((slots, outputs), np.float32)
        units = np.zeros(units_needed(self._layout) + LANES, np.float32)
        inputs = (padded(candidates), self.players, np.arange(slots), self.seen, self.legal)
        self._arrays = (*inputs, self.memories, units, self.chosen, self.outputs)
        if not _response_kernel().signatures:
            compile_by(self.actions, "the policy")

    def actions(self, decision: int = 0) -> Sequence[Any]:
        self.faulty = _response_kernel()(*self._layout, decision, *self._arrays)
        return self.interface.decode(self.chosen, self.outputs, self.legal)


def raw_outputs(
    interface: Interface, part: Network | Tree, candidates: Floats, seen: Floats32
) -> Floats32:
    """[candidate, row of `seen`, action of the part]"""
    layout, shape = lay_out(interface, [{"": part}], [""]), (len(candidates), len(seen))
    players, rows = np.indices(shape).reshape(2, -1)
    outputs = np.empty((len(rows), len(part.actions)), np.float32)
    scratch = np.zeros(units_needed(layout) + LANES, np.float32), np.empty(len(rows), np.int64)
    legal = np.ones((len(seen), len(interface.actions)), np.bool_)
    memories = np.zeros((len(rows), 1, memory_needed(layout)), np.float32)
    arguments = (0, padded(candidates), players, rows, seen, legal, memories, *scratch, outputs)
    compile_by(partial(_response_kernel(), *layout, *arguments), "the policy")
    return outputs.reshape(*shape, -1)
