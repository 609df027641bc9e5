"""The labels of a stream, and what each was given to."""

import re
from typing import Literal

import msgspec

from vigild.detection.results import LabelKind
from vigild.detection.stored.current import Label, Labels, Word

MAX_LABELS = 256
MAX_NAME = 100
MAX_NOTE = 2000
# Labelled histories often have a column such as `anomaly`, which is 0 or false while all is well.
NORMAL_NAME = re.compile(
    r"normal|ok|healthy|benign|0(\.0)?|false([ _-]?(alarm|alert|positive).*)?", re.IGNORECASE
)
Target = Literal["incident", "category"]


def kind_of(name: str) -> LabelKind:
    """The kind of a label that is given none."""
    return "normal" if NORMAL_NAME.fullmatch(name.strip()) else "fault"


def checked_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or any(letter < " " or "\x7f" <= letter < "\xa0" for letter in name):
        raise ValueError(f"a label's name must be one line of 1 to {MAX_NAME} characters")
    return name


class LabelBook:
    """Labels by id, which is never reused, and the operator's words, of which the latest is last."""

    __slots__ = ("labels", "next_id", "of_routine", "words")

    def __init__(self, saved: Labels | None = None) -> None:
        saved = saved or Labels({}, [], 1, 0)
        self.labels, self.words = saved.labels, saved.words
        self.next_id, self.of_routine = saved.next_id, saved.of_routine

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
        if len(self.labels) >= MAX_LABELS:
            raise ValueError(f"a stream holds at most {MAX_LABELS} labels")
        self.labels[self.next_id] = Label(checked_name(name), kind)
        self.next_id += 1
        return self.next_id - 1

    def describe(self, label: int, kind: LabelKind, note: str) -> None:
        self.labels[label].kind, self.labels[label].note = kind, note or self.labels[label].note
        if kind == "fault" and self.of_routine == label:
            self.of_routine = 0

    def name_routine(self, label: int) -> None:
        self.of_routine = label

    def see(self, label: int, time: float) -> None:
        """Note the start of a visit."""
        its = self.labels[label]
        its.seen_before, its.last_seen = its.last_seen, time

    def give(self, label: int, target: Target, number: int) -> None:
        self.take_back(target, number)
        self.words.append(Word(target, number, label))

    def take_back(self, target: Target, number: int) -> bool:
        before, self.words = (
            self.words,
            [word for word in self.words if (word.target, word.number) != (target, number)],
        )
        return len(before) > len(self.words)

    def given(self, target: Target) -> dict[int, int]:
        """The label of each incident, or of each category, that has one."""
        return {word.number: word.label for word in self.words if word.target == target}

    def remove(self, label: int) -> None:
        del self.labels[label]
        self.words = [word for word in self.words if word.label != label]
        self.of_routine = 0 if self.of_routine == label else self.of_routine

    def tidy(self, taught: set[int]) -> None:
        """Drop the labels that are left naming nothing."""
        for label in self.labels.keys() - {word.label for word in self.words} - taught - {self.of_routine}:
            self.remove(label)

    def save(self) -> Labels:
        return Labels(self.labels, self.words, self.next_id, self.of_routine)


class LabelUse(msgspec.Struct):
    """A label as an operator sees it. `samples` counts those that are kept to learn it from."""

    name: str
    kind: LabelKind
    note: str
    categories: list[int]
    incidents: list[int]
    samples: int
    last_seen: float | None
