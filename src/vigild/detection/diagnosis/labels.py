"""The labels of a stream, and what each was given to."""

import msgspec

from vigild.detection.diagnosis.clips import Entry
from vigild.detection.results import LabelKind

MAX_LABELS = 256
MAX_NAME = 100
MAX_NOTE = 2000
# Labelled histories often have a column such as `anomaly`, which is 0 or false while all is well.
NORMAL_NAMES = frozenset(["normal", "ok", "healthy", "benign", "0", "0.0", "false"])


def kind_of(name: str) -> LabelKind:
    """The kind of a label that is given none."""
    return "normal" if name.strip().lower() in NORMAL_NAMES else "fault"


class Label(msgspec.Struct):
    """`seen_before` is when it was last seen before the incident in which it was last seen."""

    name: str
    kind: LabelKind
    note: str = ""
    last_seen: float | None = None
    seen_before: float | None = None


class LabelBook(msgspec.Struct):
    """Labels by id, from 1. A category's label also covers like samples of the incident in `origins`."""

    labels: dict[int, Label] = {}
    categories: dict[int, int] = {}
    origins: dict[int, int] = {}
    incidents: dict[int, int] = {}
    of_warmup: int = 0

    def find(self, name: str) -> int:
        """A label's id, or 0."""
        return next((number for number, label in self.labels.items() if label.name == name.strip()), 0)

    def require(self, name: str) -> int:
        if number := self.find(name):
            return number
        known = ", ".join(repr(label.name) for label in self.labels.values())
        raise ValueError(
            f"there is no label {name!r}; " + (f"there are {known}" if known else "there are none yet")
        )

    def add(self, name: str, kind: LabelKind) -> int:
        name = name.strip()
        if not 0 < len(name) <= MAX_NAME or any(letter < " " or "\x7f" <= letter < "\xa0" for letter in name):
            raise ValueError(f"a label's name must be one line of 1 to {MAX_NAME} characters")
        if len(self.labels) >= MAX_LABELS:
            raise ValueError(f"a stream holds at most {MAX_LABELS} labels")
        number = min(set(range(1, MAX_LABELS + 1)) - set(self.labels))
        self.labels[number] = Label(name, kind)
        return number

    def remove(self, number: int) -> None:
        del self.labels[number]
        self.categories = {key: label for key, label in self.categories.items() if label != number}
        self.incidents = {key: label for key, label in self.incidents.items() if label != number}
        self.origins = {key: incident for key, incident in self.origins.items() if key in self.categories}
        if self.of_warmup == number:
            self.of_warmup = 0

    def claim(self, entry: Entry) -> int:
        """A label that learns from this clip, or 0."""
        if entry.incident:
            for category, incident in self.origins.items():
                if incident == entry.incident:
                    return self.categories[category]
        return self.incidents.get(entry.incident, entry.taught)


class LabelUse(msgspec.Struct):
    """A label as an operator sees it. `samples` counts those that are kept to learn it from."""

    name: str
    kind: LabelKind
    note: str
    categories: list[int]
    incidents: list[int]
    samples: int
    last_seen: float | None
