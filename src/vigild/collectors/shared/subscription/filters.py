"""Arrange MQTT topic filters so that no message comes twice."""

from collections.abc import Sequence
from itertools import zip_longest


def covers(wide: str, narrow: str) -> bool:
    """Whether `wide` matches every topic that `narrow` does.

    >>> covers("a/#", "a/+/b"), covers("a/#", "a"), covers("a/+", "a/#"), covers("#", "$SYS/load")
    (True, True, False, False)
    """
    if narrow.startswith("$") and wide[0] in "+#":
        return False
    for outer, inner in zip_longest(wide.split("/"), narrow.split("/")):
        if outer == "#":
            return True
        if inner in (None, "#") or outer not in ("+", inner):
            return False
    return True


def overlap(first: str, second: str) -> bool:
    """
    >>> overlap("a/+/c", "+/b/#"), overlap("a/+", "b/+"), overlap("a/+", "a/+/c")
    (True, False, False)
    """
    for levels in zip_longest(first.split("/"), second.split("/")):
        if "#" in levels:
            return True
        if None in levels or (levels[0] != levels[1] and "+" not in levels):
            return False
    return True


def apart(filters: Sequence[str]) -> list[list[str]]:
    """The filters that are needed, in groups within which none overlap.

    A broker may send a message once for each filter that matches it, or just once, and need not say which.

    >>> apart(["a/#", "a/b", "b/+", "+/temp"])
    [['a/#', 'b/+'], ['+/temp']]
    """
    needed: list[str] = []
    for text in filters:
        if not any(covers(other, text) for other in needed):
            needed = [other for other in needed if not covers(text, other)] + [text]
    groups: list[list[str]] = []
    for text in needed:
        free = next((group for group in groups if not any(overlap(text, other) for other in group)), None)
        if free is None:
            groups.append([text])
        else:
            free.append(text)
    return groups
