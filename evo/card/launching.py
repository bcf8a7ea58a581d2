"""Compile a kernel for a card once, and launch it."""

import hashlib
import logging
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any

import numba
import numpy as np

from evo.card import compiler, driver
from evo.card.arguments import Fixed, Slot, Transfer, taken_apart, unmarked
from evo.compiling.cache import Kernel, cached
from evo.compiling.simd import FOR_CARD
from evo.errors import InputError
from evo.parallel.pickling import Pickled

logger = logging.getLogger(__name__)

_LOADED: dict[object, Any] = {}
_COMPILING: defaultdict[object, Lock] = defaultdict(Lock)


def launch(
    recipe: Callable[[], Kernel], arguments: tuple[Any, ...], threads: int, subject: str
) -> bool:
    """Call the kernel that `recipe` makes on that many threads. False if any call raised."""
    card, failed = driver.open_card(), np.zeros(1, np.int64)
    slots, words = zip(*taken_apart(arguments), strict=True)
    signature = tuple(map(numba.typeof, unmarked(arguments)))
    key = card, recipe(), signature, slots
    with _COMPILING[key]:
        if key not in _LOADED:
            unrolls = any(isinstance(a, Fixed) and isinstance(a.value, tuple) for a in arguments)
            _LOADED[key] = card.load(_code(recipe, signature, slots, unrolls, card.target, subject))
    words = (
        Transfer(failed, failed.dtype, failed.shape, True),
        *(w for w in words if w is not None),
    )
    transfers = sorted((w for w in words if isinstance(w, Transfer)), key=lambda w: w.is_output)
    sizes = [prod(transfer.shape) * transfer.dtype.itemsize for transfer in transfers]
    starts = np.cumsum([0, *(-(-size // 256) * 256 for size in sizes)]).tolist()
    staging, address = card.memory(starts[-1])
    places, outputs = {}, []
    for transfer, start, size in zip(transfers, starts, sizes, strict=False):
        places[id(transfer)] = address + start
        array, dtype, shape, is_output = transfer
        twin = np.ndarray(shape, dtype, staging[start : start + size], order=_order(array))
        if is_output:
            outputs.append((array, twin))
        else:
            twin[tuple(map(slice, array.shape))] = array
    bits = np.array([places[id(w)] if isinstance(w, Transfer) else w for w in words], np.uint64)
    card.run(_LOADED[key], bits, max(threads, 1), starts[-1 - len(outputs)], starts[-1])
    for array, twin in outputs:
        array[...] = twin
    return not failed[0]


def _order(array: Any) -> Any:
    return "F" if np.isfortran(array) else "C"


def _code(
    recipe: Callable[[], Kernel],
    signature: tuple[Any, ...],
    slots: Sequence[Slot],
    unrolls: bool,
    target: str,
    subject: str,
) -> bytes:
    name = _digest(recipe().py_func.__qualname__, str(signature))
    order = compiler.Order(Pickled.of(recipe), name, signature, slots, unrolls, target)

    def compile_apart() -> bytes:
        logger.info("Compiling %s for the card; this is needed only once.", subject)
        settings = {FOR_CARD: "1", "NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
        done = subprocess.run(
            [sys.executable, "-P", "-m", compiler.__name__],
            input=pickle.dumps(order),
            capture_output=True,
            env=os.environ | settings,
        )
        if done.returncode == 2:
            raise InputError(
                f"The rules of {subject} call {done.stdout.decode().strip()}, which a card lacks. "
                "Use --device cpu."
            )
        if done.returncode:
            raise RuntimeError(f"Compiling for the card failed:\n{done.stderr.decode()}")
        return done.stdout

    return cached(_digest(name, slots, target, Path(compiler.__file__).read_bytes()), compile_apart)


def _digest(*values: object) -> str:
    return "card_" + hashlib.sha256(repr(values).encode()).hexdigest()[:32]
