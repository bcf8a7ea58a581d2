"""Compile a kernel once for each state of the source that it is made from.

Numba's own cache watches only the kernel's file, and would run an edited game's old rules. It
also writes into the installed package, and its index is not safe to share between machines.
"""

import hashlib
import logging
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import entrypoints, event, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from evo.compiling.marks import COMPILED, compiled
from evo.support.fingerprint import CodeWalk

type Kernel = Any
"""A Numba dispatcher."""

KEPT_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32

logger = logging.getLogger(__name__)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile `function` on its first call, without the GIL, and keep the result on disk."""
    # This folder generates code out of the walk's sight.
    intrinsics = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    versions = sys.version, np.__version__, numba.__version__, llvmlite.__version__
    switches = numba.config.BOUNDSCHECK, int(numba.config.OPT)
    walk = CodeWalk((function, intrinsics, versions, switches))
    function.__qualname__ = f"{function.__name__}_{walk.digest()}"
    for callee in walk.functions:
        if hasattr(callee, COMPILED):
            compiled(callee)  # in case it came from another process
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", _nrt=False)
    dispatcher._cache = _DiskCache(function.__qualname__)
    return dispatcher


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return (Path(chosen) if chosen else user_cache_path("evo-toolkit")) / "evo-kernels"


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    if (content := _read(name)) is None:
        _write(name, content := make())
    return content


def _read(name: str) -> bytes | None:
    """A damaged file only costs time."""
    path = cache_folder() / name
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        path.touch()
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == hashlib.sha256(content).digest() else None


def _write(name: str, content: bytes) -> None:
    """A full disk only costs time."""
    folder = cache_folder()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(hashlib.sha256(content).digest() + content)
        Path(draft.name).replace(folder / name)
        for other in folder.iterdir():
            if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                other.unlink()


class _DiskCache(NullCache):  # type: ignore[misc]
    """A file for each kernel, signature and CPU."""

    def __init__(self, name: str) -> None:
        self.name = name

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (pickled := _read(self._file(signature, context.codegen()))) is None:
            return None
        try:
            stored_signature, parts = pickle.loads(pickled)
        except ImportError, AttributeError:  # A user's class of tables may be gone.
            return None
        if stored_signature != signature:
            return None
        _define_symbols(context)
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which hold in this process only
            pickled = serialize.dumps((signature, result._reduce()))
            _write(self._file(signature, result.codegen), pickled)

    def _file(self, signature: Any, codegen: Any) -> str:
        target = hashlib.sha256(f"{signature}{codegen.magic_tuple()}".encode()).hexdigest()
        return f"{self.name}_{target[:16]}"


def _define_symbols(context: Any) -> None:
    """The part of `context.refresh()` that machine code links to. The rest serves compiling."""
    rtsys.initialize(context)
    entrypoints.init_all()


def compile_by[T](first_call: Callable[[], T], subject: str) -> T:
    """Make a kernel's first call, and say so if that has to compile it."""
    with event.install_listener("numba:compile", _Announcer(subject)):
        return first_call()


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, subject: str) -> None:
        self.subject, self.announced = subject, False

    def on_start(self, _: object) -> None:
        if not self.announced:
            logger.info("Compiling %s; this is needed only once.", self.subject)
        self.announced = True

    def on_end(self, _: object) -> None:
        pass
