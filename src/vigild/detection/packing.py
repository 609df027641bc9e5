"""Plain data and numpy arrays as bytes, for snapshots. Unpacking runs no code."""

from typing import Any

import msgspec
import numpy as np


def _pack_array(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return msgspec.msgpack.Ext(
        1, pack((np.lib.format.dtype_to_descr(array.dtype), array.shape, array.tobytes()))
    )


def _unpack_array(_code: int, data: memoryview) -> Any:
    dtype, shape, content = msgspec.msgpack.decode(data)
    fields = dtype if isinstance(dtype, str) else [tuple(field) for field in dtype]
    array = np.frombuffer(content, np.dtype(fields)).reshape(shape).copy()
    return array.view(np.recarray) if array.dtype.names else array


def pack(value: Any) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_pack_array)


def unpack(data: bytes) -> Any:
    """Tuples and sets come back as lists, and structs as dicts."""
    return msgspec.msgpack.decode(data, ext_hook=_unpack_array)
