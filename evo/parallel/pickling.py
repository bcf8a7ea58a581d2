"""Send a task to a worker once, however many calls use it."""

import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import cloudpickle


@dataclass(frozen=True)
class Pickled[T]:
    """Pickled by value where needed, so that lambdas and a notebook's classes travel too."""

    content: bytes
    import_path: tuple[str, ...]

    @staticmethod
    def of(value: T) -> Pickled[T]:
        return Pickled(_pickled(cast(Any, value)), tuple(sys.path))

    def open(self) -> T:
        return cast(T, _unpickled(self))


@lru_cache(maxsize=8)
def _pickled(value: object) -> bytes:
    return bytes(cloudpickle.dumps(value))


@lru_cache(maxsize=8)
def _unpickled(pickled: Pickled[Any]) -> object:
    """A worker keeps what it opens, with its compiled kernels and live environments."""
    sys.path += [folder for folder in pickled.import_path if folder not in sys.path]
    return cloudpickle.loads(pickled.content)
