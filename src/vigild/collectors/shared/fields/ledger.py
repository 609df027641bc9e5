"""What a stream's fields share: its room for features, its notes, and whom to tell what they are."""

import re

from vigild.collectors.protocol import MAX_FEATURES, MAX_NAME, Context
from vigild.collectors.shared.readings import BadInputError

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def check_name(name: str) -> None:
    if len(name) > MAX_NAME:
        raise BadInputError("too_large", f"a name is longer than {MAX_NAME} characters: {name[:80]!r}")
    if CONTROLS.search(name):
        raise BadInputError("malformed", f"a name has control characters: {name!r}")


class Ledger:
    """The notes keep what was found out about each field, so that a restart changes no feature."""

    __slots__ = ("_context", "room", "stream", "unsaved")

    def __init__(self, stream: str, context: Context) -> None:
        self.stream = stream
        self.room = MAX_FEATURES  # Features that a field has had before go on taking it up.
        self.unsaved: dict[str, str] | None = None
        self._context = context

    def noted(self, key: str) -> str | None:
        return (self._context.recall(self.stream) or {}).get(key)

    def note(self, key: str, note: str) -> None:
        self.unsaved = (self.unsaved or {}) | {key: note}

    def save(self) -> None:
        """Notes wait until the stream has had its first sample."""
        if self.unsaved and (notes := self._context.recall(self.stream)) is not None:
            self._context.remember(self.stream, notes | self.unsaved)
            self.unsaved = None

    def explain(self, name: str, why: str) -> None:
        self._context.ignored(self.stream, name, why)

    def drop(self, reason: str, detail: str) -> None:
        self._context.dropped(reason, detail, self.stream)

    def accepts(self, name: str) -> bool:
        try:
            check_name(name)
        except BadInputError as error:
            self.drop(error.reason, str(error))
            return False
        return True

    def has_room(self, name: str) -> bool:
        if self.room <= 0:
            self.drop("too_many_features", f"{name} is past {MAX_FEATURES:,} features")
        return self.room > 0

    def spend(self, features: int) -> None:
        self.room -= features
