"""Where an operator gives, corrects and asks about a stream's labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vigild.config.signatures import Signature
from vigild.detection import catalogue
from vigild.detection.diagnosis import evidence
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.diagnosis.evidence import Shared
from vigild.detection.diagnosis.labels import MAX_NOTE, LabelUse, checked_name
from vigild.detection.diagnosis.lessons import Lesson, lesson_of
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.results import LabelKind
from vigild.detection.stages import Stages
from vigild.detection.stored.current import Clip, Word

SHARED_ROWS = 64


class Desk:
    def __init__(self, diagnoser: Diagnoser, stages: Stages) -> None:
        self._diagnoser, self._stages = diagnoser, stages

    @property
    def features(self) -> Sequence[str]:
        return self._stages.explainer.names

    @property
    def labelled(self) -> bool:
        return bool(self._diagnoser.book.labels)

    def label(
        self,
        name: str,
        kind: LabelKind,
        *,
        category: int | None = None,
        incident: int | None = None,
        note: str = "",
        force: bool = False,
    ) -> None:
        """Name a category or an incident. With neither, change a label's kind or note."""
        book, archive = self._diagnoser.book, self._diagnoser.archive
        if kind not in ("normal", "fault"):
            raise ValueError(f'a label\'s kind is "normal" or "fault", not {kind!r}')
        if len(note) > MAX_NOTE:
            raise ValueError(f"a note holds at most {MAX_NOTE} characters")
        self._check(category)
        if incident is not None and not archive.knows(incident):
            raise ValueError(f"nothing is kept of incident {incident}: it has not happened, or is too old")
        name = name if category is None and incident is None else checked_name(name)
        commonest = catalogue.commonest(self._stages)
        on_commonest = category == commonest or book.given("category").get(commonest, -1) == book.find(name)
        if kind == "fault" and on_commonest and not force:
            raise ValueError(
                f"category {commonest} is the commonest state, so it would page for most of the time. "
                "To call it a fault all the same, use --force"
            )
        label = (
            book.require(name)
            if category is None and incident is None
            else book.find(name) or book.add(name, kind)
        )
        book.describe(label, kind, note)
        self._diagnoser.end_clip()
        if incident is not None:
            self._release(incident)
            book.give(label, "incident", incident)
        if category is not None:
            book.give(label, "category", category)
        gists = archive.gists
        gists = gists[(gists["incident"] == incident) | (gists["category"] == category)]
        if len(gists) and gists["time"][-1] > (book.labels[label].last_seen or -np.inf):
            book.see(label, float(gists["time"][gists["incident"] == gists["incident"][-1]][0]))
        self._diagnoser.relabelled()

    def _release(self, incident: int) -> bool:
        """Take the labels off an incident, and off the rare categories that it was in."""
        book, archive = self._diagnoser.book, self._diagnoser.archive
        met = {
            category
            for entry in archive.entries.values()
            if entry.incident == incident
            for category in entry.categories
        }
        rare = (met | set(archive.gist_of(incident)["category"].tolist())) - catalogue.routine(self._stages)
        return any(
            [book.take_back("incident", incident), *(book.take_back("category", each) for each in rare)]
        )

    def unlabel(
        self, name: str | None = None, *, category: int | None = None, incident: int | None = None
    ) -> None:
        """Take the label off a category or an incident or, given only a name, remove that label."""
        book = self._diagnoser.book
        if category is not None:
            like = self.label_of(category)
            if not book.take_back("category", category):
                problem = (
                    f"is only like {like!r}: relabel it, or remove that label" if like else "has no label"
                )
                raise ValueError(f"category {category} {problem}")
        elif incident is not None:
            if not self._release(incident):
                raise ValueError(f"incident {incident} has no label")
        elif name is not None:
            book.remove(book.require(name))
        else:
            raise ValueError("say which label, category or incident to unlabel")
        self._diagnoser.relabelled()

    def labels(self) -> list[LabelUse]:
        book = self._diagnoser.book
        samples: Counter[int] = Counter()
        for entry in self._diagnoser.archive.entries.values():
            samples[self._diagnoser.claim(entry)] += entry.rows
        return [
            LabelUse(
                label.name,
                label.kind,
                label.note,
                sorted(category for category, owner in book.given("category").items() if owner == number),
                sorted(incident for incident, owner in book.given("incident").items() if owner == number),
                samples[number],
                label.last_seen,
            )
            for number, label in book.labels.items()
        ]

    def label_of(self, category: int) -> str | None:
        """Its own label or, for a rare one, that of the latest labelled incident that was mostly in it."""
        if not self.labelled:
            return None
        label = self._diagnoser.book.given("category").get(category, 0)
        if not label and category != catalogue.commonest(self._stages):
            label = self._diagnoser.current().implied.get(category, 0)
        return self._diagnoser.names[label]

    def latest(self) -> dict[str, float]:
        """The latest sample's values."""
        return dict(zip(self.features, self._diagnoser.values().tolist(), strict=True))

    def samples(self, name: str | None = None, category: int | None = None) -> list[Floats]:
        """The kept samples of a label or a category and those to tell them from, for `learn_rule`."""
        if (name is None) == (category is None):
            raise ValueError("give either a label or a category")
        self._check(category)
        diagnoser, recogniser = self._diagnoser, self._diagnoser.current()
        if not len(diagnoser.routine.values):
            raise ValueError("the stream is still warming up")
        routine, labelled = diagnoser.routine, diagnoser.book.given("category")
        if category is None:
            own, label = self._lessons(name or ""), diagnoser.book.require(name or "")
            inside = np.array([labelled.get(each) == label for each in routine.categories])
        else:
            word = Word("category", category, recogniser.implied.get(category, -1))
            own = [lesson_of(word, diagnoser.archive, diagnoser.basis.level, diagnoser.typical)]
            inside = np.array(routine.categories) == category
        others = [lesson for lesson in recogniser.lessons if not own or lesson.label != own[0].label]
        mine, *rest = evidence.groups(own, others, diagnoser.archive, routine.values, recogniser.plain)
        # The first samples of a warm-up have no category, and may be in any.
        outside = ~inside & ((np.array(routine.categories) != 0) | ~inside.any())
        return [np.vstack([mine, routine.values[inside]]), routine.values[outside], *rest]

    def signature(self, name: str) -> Signature:
        """A label as a signature, for another host."""
        book = self._diagnoser.book
        label = book.labels[book.require(name)]
        return evidence.signature(label, self._lessons(name), self._diagnoser.current().plain, self.features)

    def share(self, name: str) -> Shared:
        """A label's symptoms, for `adopt` on a like stream."""
        book, lessons = self._diagnoser.book, self._lessons(name)
        if not lessons:
            raise ValueError(f"{name!r} has no symptoms that another stream could know it by")
        offsets = np.vstack([lesson.offsets for lesson in lessons])
        rows = offsets[:: len(offsets) // SHARED_ROWS + 1]
        return Shared(book.labels[book.require(name)], self.features, rows, self._diagnoser.basis.bands)

    def adopt(self, shared: Shared) -> bool:
        """Learn another stream's label, at the scale of this one. False if this lacks its main symptom."""
        diagnoser, book = self._diagnoser, self._diagnoser.book
        offsets = shared.scaled_to(self.features, self._stages.scales.table["tolerance"])
        if offsets is None:
            return False
        label = book.find(shared.label.name) or book.add(shared.label.name, shared.label.kind)
        book.describe(label, shared.label.kind, shared.label.note)
        unknown = np.full(len(offsets), -1)
        diagnoser.archive.put(
            Clip(self._stages.clock.time, 0, label, False, diagnoser.expected(), offsets, unknown, None)
        )
        diagnoser.relabelled()
        return True

    def _lessons(self, name: str) -> list[Lesson]:
        label = self._diagnoser.book.require(name)
        return [lesson for lesson in self._diagnoser.current().lessons[::-1] if lesson.label == label]

    def _check(self, category: int | None) -> None:
        if category is not None and category not in catalogue.ids(self._stages):
            raise ValueError(f"there is no category {category}")
