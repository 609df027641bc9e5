"""Where each collector's input has got to.

Bookmarks go into every commit, so no saved stream is ahead of its bookmark: input that is read again
after a crash has not been learned, and has raised no alert.
"""

from collections.abc import Mapping
from typing import Any

import msgspec


class Bookmarks:
    def __init__(self, saved: Mapping[str, bytes]) -> None:
        self._saved = dict(saved)
        self._marks = {
            name: msgspec.msgpack.decode(data, type=dict[str, Any]) for name, data in saved.items()
        }

    def of(self, collector: str) -> dict[str, Any]:
        return self._marks.setdefault(collector, {})

    def any_new(self) -> bool:
        """A first bookmark cannot wait for the next commit, since a crash would leave none."""
        return any(mark and name not in self._saved for name, mark in self._marks.items())

    def changes(self) -> dict[str, bytes]:
        present = {name: msgspec.msgpack.encode(mark) for name, mark in self._marks.items() if mark}
        return {name: data for name, data in present.items() if data != self._saved.get(name)}

    def saved(self, changes: Mapping[str, bytes]) -> None:
        self._saved.update(changes)
