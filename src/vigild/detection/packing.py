"""Plain data and numpy arrays as bytes, for snapshots. Unpacking runs no code."""

from functools import cache
from typing import Any

import msgspec
import numpy as np

_ARRAY = msgspec.msgpack.Decoder(tuple[str | tuple[tuple[str, str], ...], list[int], bytes])


@cache  # numpy works it out slowly
def _description(dtype: np.dtype[Any]) -> Any:
    return dtype.descr if dtype.names else dtype.str


def _pack_array(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return msgspec.msgpack.Ext(1, _ENCODER.encode((_description(array.dtype), array.shape, array.tobytes())))


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_pack_array)


@cache  # so that thousands of streams share one object
def _dtype(description: str | tuple[tuple[str, str], ...]) -> np.dtype[Any]:
    return np.dtype(description if isinstance(description, str) else (np.record, list(description)))


def _unpack_array(_code: int, data: memoryview) -> Any:
    dtype, shape, content = _ARRAY.decode(data)
    return np.frombuffer(content, _dtype(dtype)).reshape(shape).copy()


def pack(value: Any) -> bytes:
    # The copy sheds the encoder's spare room, since many of these are kept in memory.
    return bytes(memoryview(_ENCODER.encode(value)))


def unpack(data: bytes) -> Any:
    """Tuples and sets come back as lists, and structs as dicts."""
    return msgspec.msgpack.decode(data, ext_hook=_unpack_array)
