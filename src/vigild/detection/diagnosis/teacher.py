"""Give and take back labels, and teach a Recogniser from the clips that they cover.

The clips and the label book are all that is stored. The network is made from them anew after each change,
so a corrected label leaves no trace and no label wears another down.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from vigild.detection.diagnosis.clips import Archive
from vigild.detection.diagnosis.labels import MAX_NOTE, Label, LabelBook, LabelUse
from vigild.detection.diagnosis.lessons import Lesson, fallback_spreads, lessons
from vigild.detection.diagnosis.recogniser import Recogniser
from vigild.detection.diagnosis.routine import Routine
from vigild.detection.results import LabelKind

LONG_LESSON = 128


class Teacher:
    def __init__(self, archive: Archive, book: LabelBook) -> None:
        self.archive, self.book = archive, book
        self.implied: dict[int, int] = {}  # The label that a category's recorded samples have.
        self.wanders = False
        self.recognisable: tuple[int, ...] = ()
        self.of_routine = self.last_clip = 0
        self.recognisers: tuple[Recogniser, ...] = ()
        self.spreads: NDArray[np.float64] | None = None

    def label(
        self, name: str, kind: LabelKind, category: int | None, incident: int | None, note: str
    ) -> None:
        book = self.book
        if kind not in ("normal", "fault"):
            raise ValueError(f'a label\'s kind is "normal" or "fault", not {kind!r}')
        if len(note) > MAX_NOTE:
            raise ValueError(f"a note holds at most {MAX_NOTE} characters")
        if category is None and incident is None:
            number = book.require(name)
        elif incident is not None and not self.archive.holds(incident):
            raise ValueError(
                f"no samples of incident {incident} are kept: it has not happened, is too old, or had only "
                "familiar samples. Label one of its categories instead"
            )
        else:
            number = book.find(name) or book.add(name, kind)
        label = book.labels[number]
        label.kind, label.note = kind, note or label.note
        if incident is not None:
            self._release(incident)
            book.incidents[incident] = number
            self._seen(label, incident)
        if category is not None:
            book.categories[category] = number
            book.origins[category] = self.archive.first_incident(category)
            self._seen(label, book.origins[category])
        self._tidy()

    def unlabel(self, name: str | None, category: int | None, incident: int | None) -> None:
        book = self.book
        if category is not None:
            if book.categories.pop(category, 0):
                del book.origins[category]
            elif category in self.implied:
                owner = book.labels[self.implied[category]].name
                raise ValueError(
                    f"category {category} is only like {owner!r}: relabel it, or remove that label"
                )
            else:
                raise ValueError(f"category {category} has no label")
        elif incident is not None:
            if not self._release(incident):
                raise ValueError(f"incident {incident} has no label")
        elif name is not None:
            number = book.require(name)
            self.archive.remove(key for key, entry in self.archive.entries.items() if entry.taught == number)
            book.remove(number)
        else:
            raise ValueError("say which label, category or incident to unlabel")
        self._tidy()

    def _release(self, incident: int) -> bool:
        """Take an incident's label off it, and off the categories that it brought."""
        book = self.book
        brought = [category for category, origin in book.origins.items() if origin == incident != 0]
        for category in brought:
            del book.categories[category], book.origins[category]
        return bool(book.incidents.pop(incident, 0) or brought)

    def _seen(self, label: Label, incident: int) -> None:
        for entry in self.archive.entries.values():
            if entry.incident == incident != 0:
                label.last_seen = max(label.last_seen or -np.inf, entry.clip().time)
                return

    def _tidy(self) -> None:
        """Drop the labels that are left naming nothing."""
        book = self.book
        taught = {entry.taught for entry in self.archive.entries.values()}
        for number in book.labels.keys() - {*book.categories.values(), *book.incidents.values(), *taught}:
            if number != book.of_warmup:
                book.remove(number)

    def uses(self) -> list[LabelUse]:
        book = self.book
        samples: Counter[int] = Counter()
        for entry in self.archive.entries.values():
            samples[book.claim(entry)] += entry.rows
        return [
            LabelUse(
                label.name,
                label.kind,
                label.note,
                sorted(category for category, owner in book.categories.items() if owner == number),
                sorted(incident for incident, owner in book.incidents.items() if owner == number),
                samples[number],
                label.last_seen,
            )
            for number, label in book.labels.items()
        ]

    def lessons(self, routine: Routine, after: int = 0) -> list[Lesson]:
        """The labelled runs of samples, in the clips after that number."""
        runs = list(self.archive.runs(routine.level, self.book.claim, after))
        normal = {number for number, label in self.book.labels.items() if label.kind == "normal"}
        return [lesson for lesson in lessons(self.book, runs, routine.spreads(), normal) if lesson.label]

    def start(self, routine: Routine) -> None:
        """Make the recognisers anew."""
        taught = self.lessons(routine)
        self.spreads, self.wanders = routine.spreads(), routine.wanders()
        scales = routine.scales(fallback_spreads(taught, routine.size))
        self.recognisers = Recogniser(scales.plain()), Recogniser(scales)
        self.implied, self.recognisable, self.of_routine = {}, (), self.book.of_warmup
        self.teach(taught, routine)

    def teach(self, taught: list[Lesson], routine: Routine) -> None:
        """Broken relations tell subtle states apart, but only given a long history and a steady routine."""
        plain, subtle = self.recognisers
        self.last_clip = self.archive.last
        for lesson in taught:
            label, clip = lesson.label, lesson.clip
            is_fault = self.book.labels[label].kind == "fault"
            is_history = clip.taught and len(clip.categories) >= LONG_LESSON and not self.wanders
            stood_out = (subtle if is_history else plain).learn(label, clip.rows, is_fault)
            categories = dict.fromkeys(set(clip.categories.tolist()) - {0, -1}, label)
            self.implied = categories | self.implied
            if stood_out and is_fault and label not in self.recognisable:
                self.recognisable += (label,)
            if clip.taught and not is_fault and (not stood_out or np.mean(clip.categories == 0) > 0.5):
                self.of_routine = self.of_routine or label
        plain.spare(routine.pairs())

    def covering(self, category: int) -> int:
        """The label for an unfamiliar sample that was not recognised, by its category.

        The Detector can tell apart states that a window cannot, such as one between two routine ones.
        """
        label = self.implied.get(category, 0)
        return 0 if label in self.recognisable else label

    def is_outdated(self, routine: Routine) -> bool:
        """Whether routine has grown much wider or narrower since the recogniser was made."""
        now, then = routine.spreads(), self.spreads
        changed = then is None or ((now > 1.5 * then) | (then > 1.5 * now)).any()
        return bool(changed) or routine.wanders() != self.wanders
