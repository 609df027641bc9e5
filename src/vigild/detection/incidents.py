"""Group alerts into incidents.

At most one incident is open. Each has one first alert and one `resolved`, and says a thing once.

    open?  event                                      then
    no     an alert                                   open an incident
    no     resolved                                   nothing
    yes    an alert that it has already given         nothing
    yes    an alert, after a lull, on other features  resolve it and open another
    yes    any other alert                            add it
    yes    resolved                                   close it
"""

from collections.abc import Sequence
from typing import Any

import msgspec

from vigild.detection.results import AlertKind

LULL = 120  # samples
NONE: frozenset[Any] = frozenset()  # shared, as most streams have no incident


class Incidents(msgspec.Struct):
    next_id: int = 1
    open: int = 0
    opened: float = 0.0
    latest: int = 0  # the sample count at its latest alert
    features: frozenset[str] = NONE
    said: frozenset[tuple[str, str]] = NONE

    def has_said(self, kind: AlertKind, label: str | None) -> bool:
        return (kind, label or "") in self.said

    def is_unrelated(self, features: Sequence[str], sample: int) -> bool:
        """So that a long incident cannot swallow the page for another fault."""
        return (
            bool(self.open)
            and sample - self.latest > LULL
            and not (features and self.features.issuperset(features))
        )

    def add(
        self, kind: AlertKind, label: str | None, features: Sequence[str], sample: int, time: float
    ) -> int:
        if not self.open:
            self.open, self.next_id, self.opened = self.next_id, self.next_id + 1, time
        self.latest = sample
        self.features |= set(features)
        if kind in ("known_fault", "capacity", "no_data"):
            self.said |= {(kind, label or "")}
        return self.open

    def close(self) -> int:
        closed, self.open = self.open, 0
        self.features = self.said = NONE
        return closed
