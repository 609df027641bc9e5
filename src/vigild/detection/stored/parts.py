"""Saved records as named bytes. A large one is cut in pieces, so that a save rewrites only what changed."""

from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

import msgspec

from vigild.detection.packing import pack, unpack
from vigild.detection.stored import current

HEAD = "detector"
PART_BYTES = 16384
SMALL = 2048  # bytes; records up to this size share the head


def split(records: Iterable[msgspec.Struct]) -> dict[str, bytes]:
    """The head has each record's bytes or, if they are many, their checksum and number of pieces."""
    head: dict[str, bytes | tuple[int, int]] = {}
    parts: dict[str, bytes] = {}
    for record in records:
        name, data = type(record).__name__.lower(), pack(record)
        starts = range(0, len(data), PART_BYTES) if len(data) > SMALL else ()
        parts |= {f"{name}/{i}": data[start : start + PART_BYTES] for i, start in enumerate(starts)}
        head[name] = (len(starts), crc32(data)) if starts else data
    packed = pack(head)
    return {HEAD: pack((current.VERSION, crc32(packed), packed)), **parts}


def join(parts: Mapping[str, bytes]) -> dict[type, Any]:
    """The records by their classes, from any format so far. Under `Clip` are all clips, by number."""
    try:
        version, crc, packed = unpack(parts[HEAD])
        if version > current.VERSION:
            raise NewerFormatError(f"has format {version}, and this release reads up to {current.VERSION}")
        head = unpack(checked(packed, crc))
        if version < 3:
            from vigild.detection.stored.upgrade import upgrade

            return upgrade(version, head, parts)
        plain = {
            name: unpack(each if isinstance(each, bytes) else pieces(parts, name, *each))
            for name, each in head.items()
        }
        if version == 3:
            from vigild.detection.stored.upgrade_precision import narrow

            narrow(plain)
        kinds = {name: getattr(current, name.title()) for name in head}
        records = {kinds[name]: msgspec.convert(plain[name], kinds[name]) for name in head}
        return records | {
            current.Clip: {n: msgspec.convert(clip, current.Clip) for n, clip in clips(parts).items()}
        }
    except NewerFormatError as error:
        raise ValueError(f"the saved detector {error}") from None
    except (KeyError, TypeError, AttributeError, ValueError, msgspec.MsgspecError) as error:
        raise ValueError(f"the saved detector is damaged: {error!r}") from None


class NewerFormatError(Exception):
    pass


def clips(parts: Mapping[str, bytes]) -> dict[int, Any]:
    prefix = current.CLIP_PART
    return {
        int(name.removeprefix(prefix)): unpack(data)
        for name, data in parts.items()
        if name.startswith(prefix)
    }


def pieces(parts: Mapping[str, bytes], name: str, count: int, crc: int) -> bytes:
    return checked(b"".join(parts[f"{name}/{i}"] for i in range(count)), crc)


def checked(data: bytes, crc: int) -> bytes:
    # Compiled loops trust the sizes and links in these arrays.
    if crc32(data) != crc:
        raise ValueError("a checksum is wrong")
    return data
