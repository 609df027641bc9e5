"""Small things that are saved with every commit in which they have changed."""

from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any

import msgspec


class Records[T](MutableMapping[str, T]):
    """A dictionary in the order of first insertion. A value that was changed must be assigned again."""

    def __init__(self, kind: Any, rows: Iterable[tuple[str, bytes]] = ()) -> None:
        self._values: dict[str, T] = {key: msgspec.msgpack.decode(data, type=kind) for key, data in rows}
        self._stored = set(self._values)
        self._changed: dict[str, None] = {}

    def __getitem__(self, key: str) -> T:
        return self._values[key]

    def __setitem__(self, key: str, value: T) -> None:
        self._values[key], self._changed[key] = value, None

    def __delitem__(self, key: str) -> None:
        del self._values[key]
        self._changed[key] = None
        if key not in self._stored:  # So that nothing piles up while the disk refuses.
            del self._changed[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    @property
    def unsaved(self) -> bool:
        return bool(self._changed)

    def changes(self) -> Iterator[tuple[str, bytes | None]]:
        """None stands for a deletion."""
        for key in self._changed:
            yield key, msgspec.msgpack.encode(self._values[key]) if key in self._values else None

    def saved(self) -> None:
        for key in self._changed:
            (self._stored.add if key in self._values else self._stored.discard)(key)
        self._changed.clear()
