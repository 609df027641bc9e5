"""Shell patterns of stream names."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import accumulate

Patterns = str | tuple[str, ...]


def each(patterns: Patterns) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else patterns


def matches(name: str, patterns: Patterns) -> bool:
    """A name always matches itself, even if it has brackets.

    >>> matches("sw1/Gi0/1", "sw1/*"), matches("disk[0]", "disk[0]"), matches("sw1", ("sw2", "sw3"))
    (True, True, False)
    """
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in each(patterns))


def is_pattern(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def lineage(name: str) -> Iterator[str]:
    """
    >>> list(lineage("switches/sw1/eth0"))
    ['switches', 'switches/sw1', 'switches/sw1/eth0']
    """
    return accumulate(name.split("/"), "{}/{}".format)
