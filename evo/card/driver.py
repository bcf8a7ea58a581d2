"""The card itself, through NVIDIA's driver."""

import ctypes
import threading
import weakref
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.card.compiler import CARD, ENTRY
from evo.errors import InputError
from evo.support.extras import needing_extra

THREADS_A_BLOCK = 64
MOST_BLOCKS = 2**14  # More than a card runs at a time. Threads go on until the queue is empty.


class Card:
    """The first card that the driver shows."""

    target = CARD

    def __init__(self) -> None:
        with needing_extra("cuda"):
            from cuda.bindings import driver
        self._driver = driver
        try:
            (status,) = driver.cuInit(0)
        except RuntimeError:
            raise InputError(
                "--device cuda needs NVIDIA's driver, and finds none. "
                "Install it, or use --device cpu."
            ) from None
        if status:
            raise InputError(
                f"NVIDIA's driver finds no card that it can use ({status.name}). "
                "See nvidia-smi, or use --device cpu."
            )
        self._context = self._call("cuDevicePrimaryCtxRetain", self._call("cuDeviceGet", 0))
        self._stream = driver.CUstream(driver.CU_STREAM_PER_THREAD)
        self._mine = threading.local()

    def load(self, code: bytes) -> Any:
        self._call("cuCtxSetCurrent", self._context)
        module = self._call("cuModuleLoadData", code + b"\0")
        return self._call("cuModuleGetFunction", module, ENTRY.encode())

    def memory(self, size: int) -> tuple[NDArray[np.uint8], int]:
        """This thread's staging area of that size, and the address of its twin on the card."""
        self._call("cuCtxSetCurrent", self._context)
        if not hasattr(self._mine, "area") or len(self._mine.area[0]) < size:
            room = size + size // 4
            address = self._call("cuMemAlloc", room)
            pinned = self._call("cuMemAllocHost", room)
            staging = np.ctypeslib.as_array((ctypes.c_uint8 * room).from_address(pinned))
            weakref.finalize(staging, self._free, address, pinned)
            self._mine.area = staging, int(address)
        staging, address = self._mine.area
        return staging[:size], address

    def run(
        self, function: Any, words: NDArray[np.uint64], threads: int, sent: int, size: int
    ) -> None:
        """Send the staging area up to `sent`, and fetch the rest, which begins as zeros."""
        (staging, address), stream = self.memory(size), self._stream
        places = words.ctypes.data + np.arange(0, words.nbytes, words.itemsize)
        grid = min(-(-threads // THREADS_A_BLOCK), MOST_BLOCKS), 1, 1, THREADS_A_BLOCK, 1, 1
        self._call("cuMemcpyHtoDAsync", address, staging.ctypes.data, sent, stream)
        self._call("cuMemsetD8Async", address + sent, 0, size - sent, stream)
        self._call("cuLaunchKernel", function, *grid, 0, stream, places.ctypes.data, 0)
        # A copy that waits for its kernel would hold up the copies of other threads.
        self._call("cuStreamSynchronize", stream)
        self._call(
            "cuMemcpyDtoHAsync", staging[sent:].ctypes.data, address + sent, size - sent, stream
        )
        self._call("cuStreamSynchronize", stream)

    def _free(self, address: Any, pinned: int) -> None:
        self._driver.cuCtxSetCurrent(self._context)
        self._driver.cuMemFree(address)
        self._driver.cuMemFreeHost(pinned)

    def _call(self, name: str, *arguments: object) -> Any:
        status, *results = getattr(self._driver, name)(*arguments)
        if status == self._driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            raise InputError(
                "The batch does not fit into the card's free memory. "
                "Lower the population, the episodes or the chains, or use --device cpu."
            )
        if status:
            raise RuntimeError(f"The card's driver failed in {name}: {status.name}")
        return results[0] if results else None


@cache
def open_card() -> Card:
    return Card()
