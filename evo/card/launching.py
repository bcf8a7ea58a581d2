"""Compile a kernel for a card once, and launch it."""

import logging
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any

import numba
import numpy as np
from numba._dispatcher import compute_fingerprint

from evo.card import compiler, driver
from evo.card.arguments import Fixed, Slot, Transfer, Word, taken_apart, unmarked
from evo.compiling.cache import Kernel, cached
from evo.compiling.simd import FOR_CARD
from evo.errors import InputError
from evo.parallel.pickling import Pickled
from evo.support.fingerprint import CodeWalk

PADDING = 256  # bytes, so that every array is aligned for the widest load

logger = logging.getLogger(__name__)

_LOADED: dict[object, Any] = {}
_COMPILING: defaultdict[object, Lock] = defaultdict(Lock)


def launch(
    recipe: Callable[[], Kernel], arguments: tuple[Any, ...], threads: int, subject: str
) -> bool:
    """Call the kernel that `recipe` makes on that many threads. False if any call raised."""
    card, failed = driver.open_card(), np.zeros(1, np.int64)
    (slots, words), plain = taken_apart(arguments), unmarked(arguments)
    # The fingerprint stands for the arguments' types, and takes far less time than `typeof`.
    key = card, recipe(), compute_fingerprint(plain), slots
    with _COMPILING[key]:
        if key not in _LOADED:
            signature = tuple(map(numba.typeof, plain))
            unrolls = any(isinstance(a, Fixed) and isinstance(a.value, tuple) for a in arguments)
            _LOADED[key] = card.load(_code(recipe, signature, slots, unrolls, card.target, subject))
    flag = Transfer(failed, failed.dtype, failed.shape, is_output=True)
    _run(card, _LOADED[key], [flag, *words], threads)
    return not failed[0]


def _run(card: driver.Card, function: Any, words: Sequence[Word], threads: int) -> None:
    """All arrays travel in one block, with the outputs last."""
    transfers = sorted((w for w in words if isinstance(w, Transfer)), key=lambda w: w.is_output)
    sizes = [prod(transfer.shape) * transfer.dtype.itemsize for transfer in transfers]
    *starts, end = accumulate((-(-size // PADDING) * PADDING for size in sizes), initial=0)
    staging, address = card.memory(end)
    places, outputs = {}, []
    for transfer, start in zip(transfers, starts, strict=True):
        places[id(transfer)] = address + start
        array, dtype, shape, order, is_output = transfer
        twin = np.ndarray(shape, dtype, staging[start:], order=order)
        if is_output:
            outputs.append((array, twin))
        else:
            twin[tuple(map(slice, array.shape))] = array
    bits = np.array([places[id(w)] if isinstance(w, Transfer) else w for w in words], np.uint64)
    card.run(function, bits, max(threads, 1), starts[-len(outputs)], end)
    for array, twin in outputs:
        array[...] = twin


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
    return f"card_{CodeWalk(values).digest()}"
