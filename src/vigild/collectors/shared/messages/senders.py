"""Notice that several devices share a topic or a pipe."""

from collections.abc import Callable

# How many values of a key are remembered. A number that counts messages may soon come round again.
MOST_NAMES = 1000
MOST_NUMBERS = 100
LEAST_RETURNS = 3


class Senders:
    """The values of one key. A `sure` key names devices, so a second value is a second device.

    Those of any other key must take turns, which an id of messages does not.

    >>> senders = Senders(sure=False)
    >>> [senders.are_several(name, lambda name: False) for name in "ababa"]
    [False, False, False, False, True]
    """

    __slots__ = ("_last", "_returns", "_seen", "_several", "_sure")

    def __init__(self, *, sure: bool) -> None:
        self._sure = sure
        self._seen: set[int] | None = set()  # None once it is settled.
        self._last: int | None = None
        self._returns = 0
        self._several = False

    def is_only(self, value: object) -> bool:
        """Whether it is the value that came last, of a key that has not shown several devices."""
        return not self._several and hash(value) == self._last

    def are_several(self, value: object, has_stream: Callable[[object], bool]) -> bool:
        """Take a message's value. A device that has a stream from an earlier run settles it too."""
        seen, digest = self._seen, hash(value)
        if seen is None or digest == self._last:
            return self._several
        self._last = digest
        self._returns += digest in seen
        seen.add(digest)
        takes_turns = self._returns >= max(LEAST_RETURNS, len(seen) / 2)
        self._several = takes_turns or (self._sure and len(seen) > 1) or has_stream(value)
        if self._several or len(seen) > (MOST_NAMES if type(value) is str else MOST_NUMBERS):
            self._seen = None
        return self._several
