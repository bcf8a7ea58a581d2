"""Plain data as the bytes of an .npz file: JSON for the structure, and arrays beside it."""

import io
import json
from typing import Any

import numpy as np

from evo.optimizers.base import PlainData
from evo.support.records import FORMAT, check_format

_ARRAY = "@array"


def pack(state: PlainData) -> bytes:
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> object:
        if isinstance(value, np.generic):
            return value.item()
        name = f"array_{len(arrays)}"
        arrays[name] = value
        return {_ARRAY: name}

    structure = json.dumps({"format": FORMAT} | state, default=set_aside).encode()
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, structure=np.frombuffer(structure, np.uint8), **arrays)
    return buffer.getvalue()


def unpack(content: bytes) -> PlainData:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        state: PlainData = json.loads(
            arrays["structure"].tobytes(),
            object_hook=lambda entry: arrays[entry[_ARRAY]] if _ARRAY in entry else entry,
        )
    check_format(state.pop("format", None))
    return state
