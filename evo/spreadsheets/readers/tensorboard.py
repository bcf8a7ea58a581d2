"""The scalars of a TensorBoard event file: protocol buffers in TFRecord frames.

The field numbers are those of TensorFlow's event.proto, summary.proto and tensor.proto.
"""

import struct
from collections.abc import Iterator
from functools import lru_cache

from evo.spreadsheets.readers import Table

_EVENT_STEP, _EVENT_SUMMARY = 2, 5
_VALUE_TAG, _VALUE_SIMPLE, _VALUE_TENSOR = 1, 2, 8
_TENSOR_TYPE, _TENSOR_SHAPE, _TENSOR_CONTENT = 1, 2, 4
_FLOAT_TYPES = {b"\1": ("<f", 5), b"\2": ("<d", 6)}  # the layout, and the field of listed values

_VARINT, _SIZED, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}
_MAX_VARINT_BYTES = 10
_FRAME = struct.Struct("<QI")  # a record's length, and the checksum of that
_CHECKSUM_BYTES = 4
_DAMAGED = "it is damaged, or no TensorBoard event file. Download the scalars as CSV"


def scalar_rows(content: bytes) -> Table:
    yield "tag", "step", "value"
    try:
        for record in _records(content):
            event = dict(_fields(record))
            step, _ = _varint(event.get(_EVENT_STEP, b"\0"), 0)
            for _, entry in _fields(event.get(_EVENT_SUMMARY, b"")):
                value = dict(_fields(entry))
                if (scalar := _scalar(value)) is not None:
                    yield value[_VALUE_TAG].decode(), step, scalar
    except LookupError, ValueError, struct.error:
        raise ValueError(_DAMAGED) from None


def _scalar(value: dict[int, bytes]) -> float | None:
    """None for an image, a histogram, a text and the like."""
    if _VALUE_SIMPLE in value:
        return float(struct.unpack("<f", value[_VALUE_SIMPLE])[0])
    tensor = dict(_fields(value.get(_VALUE_TENSOR, b"")))
    if tensor.get(_TENSOR_SHAPE) or tensor.get(_TENSOR_TYPE) not in _FLOAT_TYPES:
        return None
    layout, listed = _FLOAT_TYPES[tensor[_TENSOR_TYPE]]
    packed = tensor.get(_TENSOR_CONTENT) or tensor.get(listed)
    return float(struct.unpack(layout, packed)[0]) if packed else None


def _records(content: bytes) -> Iterator[bytes]:
    """The whole ones, since a run that goes on or was killed leaves the last one cut off."""
    end = 0
    while (start := end + _FRAME.size) <= len(content):
        length, checksum = _FRAME.unpack_from(content, end)
        if checksum != _checksum(length):  # A wrong length would pass for the end of the run.
            raise ValueError(_DAMAGED)
        end = start + length + _CHECKSUM_BYTES
        if end <= len(content):
            yield content[start : start + length]


@lru_cache(maxsize=1024)
def _checksum(length: int) -> int:
    """TFRecord's masked CRC-32C of a length's eight bytes."""
    crc = length ^ 0xFFFFFFFF
    for _ in range(64):
        crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """Each one's number and bytes."""
    end = 0
    while end < len(message):
        key, start = _varint(message, end)
        number, wire_type = divmod(key, 8)
        if wire_type == _VARINT:
            _, end = _varint(message, start)
        elif wire_type == _SIZED:
            size, start = _varint(message, start)
            end = start + size
        else:
            end = start + _FIXED_SIZES[wire_type]
        yield number, message[start:end]


def _varint(message: bytes, start: int) -> tuple[int, int]:
    """Its value and its end."""
    value = 0
    for place in range(_MAX_VARINT_BYTES):
        byte = message[start + place]
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, start + place + 1
    raise ValueError(_DAMAGED)
