"""Parsers for the files of /proc and /sys that psutil lacks or reads slowly. Each takes text."""

from collections.abc import Mapping


def table(text: str, section: str) -> dict[str, str]:
    """One section of net/snmp or net/netstat: a line of names above a line of values."""
    rows = [line.split() for line in text.splitlines() if line.startswith(section + ":")]
    return dict(zip(*rows, strict=False)) if rows else {}


def pairs(text: str) -> dict[str, str]:
    """A name and a value on each line, as in net/snmp6 and vmstat."""
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def sockstat(text: str) -> dict[str, str]:
    """
    >>> sockstat("TCP: inuse 4 tw 7")
    {'TCP:inuse': '4', 'TCP:tw': '7'}
    """
    return {
        protocol + name: value
        for protocol, *words in map(str.split, text.splitlines())
        for name, value in zip(words[::2], words[1::2], strict=True)
    }


def stalled_seconds(text: str) -> float:
    """For how long some task has waited, from a file in pressure/."""
    return int(text.partition("total=")[2].split()[0]) / 1e6


def totals(fields: Mapping[str, str], features: Mapping[str, tuple[str, ...]]) -> dict[str, float]:
    """Each feature as the sum of its fields. One that this kernel has no field for is left out."""
    return {
        feature: sum(found)
        for feature, names in features.items()
        if (found := [int(fields[name]) for name in names if name in fields])
    }


def disk(text: str) -> dict[str, float]:
    """The totals in a disk's stat file, which counts sectors of 512 bytes and milliseconds."""
    fields = text.split()
    return {
        "disk_read_bytes": 512 * int(fields[2]),
        "disk_write_bytes": 512 * int(fields[6]),
        "disk_busy_percent": int(fields[9]) / 10,
    }
