"""A stand-in for the driver. It runs the card's own code and memory layout on this CPU."""

import ctypes
import threading

import numpy as np
from llvmlite import binding

from evo.card import compiler


class SimulatedCard:
    target = compiler.SIMULATOR

    def __init__(self):
        self.engines, self.mine = [], threading.local()

    def load(self, code):
        target = binding.Target.from_triple(self.target)
        machine = target.create_target_machine(binding.get_host_cpu_name(), opt=0, jit=True)
        engine = binding.create_mcjit_compiler(binding.parse_bitcode(code), machine)
        engine.finalize_object()
        self.engines.append(engine)  # Its code lives as long as it does.
        return engine.get_function_address(compiler.ENTRY)

    def memory(self, size):
        """Neither side begins as zeros."""
        if len(getattr(self.mine, "staging", ())) != size:
            self.mine.staging, self.mine.twin = np.full((2, size), 0xAB, np.uint8)
        return self.mine.staging, self.mine.twin.ctypes.data

    def run(self, function, words, threads, sent, size):
        staging, twin = self.mine.staging, self.mine.twin
        twin[:sent], twin[sent:] = staging[:sent], 0
        thread = ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * len(words))(function)
        for _ in range(min(threads, 3)):
            thread(*words.tolist())
        staging[sent:] = twin[sent:]
