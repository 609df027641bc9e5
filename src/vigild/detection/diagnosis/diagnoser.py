"""Name a stream's state: by its label if it has one, or else by a signature."""

from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.config.signatures import Signature, load_signatures
from vigild.detection.diagnosis.clips import Clip
from vigild.detection.diagnosis.evidence import Evidence
from vigild.detection.diagnosis.labels import LabelBook, LabelUse, kind_of
from vigild.detection.diagnosis.matching import Matcher, matcher
from vigild.detection.diagnosis.recogniser import Recogniser
from vigild.detection.diagnosis.recorder import Recorder
from vigild.detection.diagnosis.routine import Routine, learn_routine
from vigild.detection.diagnosis.teacher import Teacher
from vigild.detection.packing import unpack
from vigild.detection.results import Alert, Deviation, Diagnosis, LabelKind

ROUTINE_PARTS = ("diagnosis/relations", "diagnosis/routine", "diagnosis/level")
LABELS_PART = "diagnosis/labels"
CLIP_PART = "diagnosis/clip/"
AFTERMATH = 60  # For this many samples, a normal state covers the Detector's way back to routine.
LONGEST_CLAIM = 1000  # Familiar samples that a fault has named for longer may be routine that has moved.
CLIPS_BETWEEN_TRIMS = 8
KEPT_BETWEEN_CHECKS = 12


class Diagnoser:
    def __init__(self, signatures: Sequence[Signature] | None = None) -> None:
        self.signatures = signatures
        self.features: tuple[str, ...] = ()
        self.names: list[str | None] = [None]
        self.highest_category = 0
        self.recorder = Recorder()
        self.teacher = Teacher(self.recorder.archive, LabelBook())
        self.routine: Routine | None = None
        self.plain: Recogniser | None = None
        self.subtle: Recogniser | None = None
        self.faults = b"\0"
        self.by_category: dict[int, int] = self.teacher.book.categories
        self.of_routine = self.excused = 0
        # The normal signature that last matched, and the features that deviated.
        self.excuse: tuple[Diagnosis, set[str]] | None = None
        self.labelled = self.stale = self.behind = False
        # The latest sample. It is recorded when the next comes, as a label or an alert may yet follow it.
        self.pending = self.familiar = False
        self.time = self.confidence = self.named_at = 0.0
        self.category = self.incident = self.taught = self.answer = 0
        self.recognised = self.aftermath = self.named = self.named_in = self.checked = self.claimed = 0

    @property
    def signatures(self) -> Sequence[Signature] | None:
        return self._signatures

    @signatures.setter
    def signatures(self, signatures: Sequence[Signature] | None) -> None:
        self._signatures = signatures
        self._matcher: Matcher | None = None

    def set_features(self, names: Sequence[str]) -> None:
        self.features = tuple(names)

    def calibrate(self, rows: NDArray[np.float64], labels: Sequence[str | None] | None = None) -> None:
        """Learn routine from the warm-up, leaving out and learning from the samples labelled otherwise."""
        rows = np.ascontiguousarray(rows, np.float64)
        names = list(labels or [None] * len(rows))[: len(rows)]
        counts = Counter(name or None for name in names)
        normal = [name for name in counts if name and kind_of(name) == "normal"]
        usual = {None, *normal} & counts.keys() or {counts.most_common(1)[0][0]}
        self.routine = learn_routine(rows[[(name or None) in usual for name in names]])
        if named := sorted(name for name in usual if name):
            self.teacher.book.of_warmup = self._id_of(named[0], "normal")
        if counts.keys() - usual:
            for row, name in zip(rows, names, strict=True):
                self.step(row, np.nan, 0, 0, True, bool(name) and name not in usual)
                if name and name not in usual:
                    self.teach(name)

    def restart(self) -> None:
        self._flush()
        self.recorder.interrupt()
        self.taught = self.answer = 0
        if self.routine is not None:
            self.routine.restart()
        if self.plain is not None and self.subtle is not None:
            self.plain.restart()
            self.subtle.restart()

    def step(
        self,
        values: NDArray[np.float64],
        time: float,
        category: int,
        incident: int,
        familiar: bool,
        learning: bool,
    ) -> int:
        """Take a sample, and return its label's id or 0."""
        if self.routine is None:
            return 0
        self._settle()
        if len(values) != self.routine.size:
            self.recorder.interrupt()
            self.routine.widen(values)
            self.plain, self.stale = None, True
        self.routine.advance(values)
        # The Detector may alert on such a sample, so the answer must not be an old one.
        urgent = not familiar and (self.familiar or category != self.category)
        self.highest_category = max(self.highest_category, category)
        self.pending, self.familiar, self.category, self.incident = learning, familiar, category, incident
        self.time = time
        self.excused = 0 if familiar else self.excused - 1
        if self.labelled:
            self._recognise(self.routine, urgent)
        self.taught = 0
        return self.answer

    def _recognise(self, routine: Routine, urgent: bool) -> None:
        if (self.stale or self.behind) and not self.taught:  # Not at every clip, while a history is taught.
            self._prepare()
        if self.plain is None or self.subtle is None:
            return
        routine.deviate(self.pair)
        recogniser = self.plain
        recogniser.step(self.pair, self.familiar, urgent)
        if self.subtle.network.count:
            self.subtle.step(self.pair, self.familiar, urgent)
            if not recogniser.label or (self.subtle.label and self.subtle.distance < recogniser.distance):
                recogniser = self.subtle
        self.recognised = recogniser.label
        answer = self.by_category.get(self.category, 0) if self.by_category else 0
        # The Detector's averages may be passing through a fault's category on their way back to routine.
        if answer and not recogniser.window.strength and answer in self.teacher.recognisable:
            answer = 0
        self.confidence = 1.0
        if self.recognised and answer in (0, self.recognised):
            answer, self.confidence = self.recognised, 1.0 if answer else 1 - recogniser.distance / 2
        elif not answer and self.familiar:
            answer = self.of_routine if recogniser.is_calm() else 0
        elif not answer:
            answer = self.teacher.covering(self.category)
        if answer or self.familiar:
            self.aftermath = 0
        elif not self.is_fault(self.answer) and self.answer != self.of_routine and recogniser.is_calm():
            self.aftermath += 1
            answer = self.answer if self.aftermath <= AFTERMATH else 0
        self._answer(answer)

    def _answer(self, answer: int) -> None:
        if answer and self.pending:
            if answer != self.named or (answer != self.answer and self.incident != self.named_in):
                self._date()
                label = self.teacher.book.labels[answer]
                label.seen_before = label.last_seen
            self.named, self.named_at, self.named_in = answer, self.time, self.incident or -1
        self.answer = answer

    def _date(self) -> None:
        """Write down when the label last given was seen. The warm-up's samples have no time."""
        if self.named in self.teacher.book.labels and not np.isnan(self.named_at):
            self.teacher.book.labels[self.named].last_seen = self.named_at

    def _settle(self) -> None:
        """Learn from the latest sample."""
        if not self.pending or self.routine is None:
            return
        self.pending = False
        recorder = self.recorder
        is_odd = not self.familiar or self.is_fault(self.recognised)
        if is_odd or self.incident or self.taught or recorder.is_busy():
            closed = recorder.closed
            mark = (-1 if self.familiar else self.category or -1) if is_odd else 0
            recorder.add(self.routine, self.time, mark, self.incident, self.taught)
            if recorder.closed != closed:
                self._archived(self.routine.size)
        self.claimed = self.claimed + 1 if self.familiar and is_odd and not self.taught else 0
        if self.claimed > LONGEST_CLAIM or not (is_odd or self.incident or self.is_fault(self.taught)):
            self.routine.follow(self.category)
            if self.labelled and self.routine.kept >= self.checked + KEPT_BETWEEN_CHECKS:
                self.checked = self.routine.kept
                self.stale = self.stale or self.teacher.is_outdated(self.routine)

    def _archived(self, features: int) -> None:
        archive, book = self.teacher.archive, self.teacher.book
        if self.labelled and (entry := archive.entries.get(archive.last)) and book.claim(entry):
            self.behind = True
            self.stale = self.stale or not entry.taught
        if self.recorder.closed % CLIPS_BETWEEN_TRIMS == 1:
            archive.trim(book.claim, features)

    def _flush(self) -> None:
        """Bring the archive up to the latest sample."""
        self._settle()
        self._date()
        if self.recorder.save() and self.recorder.taught:
            self.behind = True

    def _prepare(self) -> None:
        """Bring the recogniser up to date with the labels and clips."""
        if self.routine is None or not self.labelled:
            return
        if self.stale:
            self.teacher.start(self.routine)
            self.plain, self.subtle = self.teacher.recognisers
            self.pair = np.zeros(2 * self.routine.size, np.float32)
        elif self.behind:
            self.teacher.teach(self.teacher.lessons(self.routine, self.teacher.last_clip), self.routine)
        self.of_routine = self.teacher.of_routine
        self.stale = self.behind = False

    def _relabelled(self) -> None:
        book = self.teacher.book
        count = max(len(self.names), max(book.labels, default=0) + 1)
        labels = [book.labels.get(number) for number in range(count)]
        self.names[:] = [label.name if label else None for label in labels]
        self.faults = bytes(label is not None and label.kind == "fault" for label in labels)
        self.by_category, self.of_routine = book.categories, book.of_warmup
        self.plain, self.labelled, self.stale = None, bool(book.labels), True
        self.answer = self.recognised = self.named = 0

    def _id_of(self, name: str, kind: LabelKind) -> int:
        if name in self.names:
            return self.names.index(name)
        number = self.teacher.book.find(name) or self.teacher.book.add(name, kind)
        if name.strip() not in self.names:
            self._date()
            self._relabelled()
        return number

    def teach(self, name: str) -> int:
        """Give the latest sample this label, and return the label's id."""
        self.taught = self._id_of(name, kind_of(name))
        self.confidence = 1.0
        self._answer(self.taught)
        return self.taught

    def is_fault(self, label_id: int) -> bool:
        return label_id != 0 and self.faults[label_id] != 0

    def diagnose(self, deviations: Sequence[Deviation]) -> Diagnosis | None:
        """The latest sample's label or, failing that, the signature that its deviations match."""
        if self.answer:
            label = self.teacher.book.labels[self.answer]
            seen = label.seen_before if self.answer == self.named else label.last_seen
            return Diagnosis("label", label.name, label.kind, self.confidence, label.note, (), seen)
        if self._matcher is None:
            self._matcher = matcher(
                load_signatures() if self._signatures is None else tuple(self._signatures)
            )
        found = self._matcher.match(deviations)
        names = {deviation.name for deviation in deviations if deviation.score >= 1}
        if found is not None and found.kind == "normal":
            self.excuse, self.excused = (found, names), AFTERMATH
        elif self.excuse and self.excused > 0 and names <= self.excuse[1] and self._are_usual(names):
            return self.excuse[0]
        return found

    def _are_usual(self, names: set[str]) -> bool:
        return (
            self.routine is not None
            and not self.routine.outliers()[np.isin(self.features, list(names))].any()
        )

    def noted(self, alert: Alert) -> None:
        """Take note of an alert that the latest sample raised."""
        if self.pending and alert.kind not in ("resolved", "no_data"):
            self.incident = alert.incident
            if alert.kind in ("new_category", "rare_category"):  # Others may carry a routine category.
                self.category = alert.category or 0
            self.highest_category = max(self.highest_category, self.category)
            self.recorder.alerted = {deviation.name: deviation.score for deviation in alert.features}
            if self.answer:
                self.named_in = alert.incident

    def label_of(self, category: int) -> str | None:
        self._prepare()
        number = self.teacher.book.categories.get(category) or self.teacher.implied.get(category, 0)
        return self.names[number] if self.labelled else None

    def label(
        self,
        name: str,
        kind: LabelKind,
        *,
        category: int | None = None,
        incident: int | None = None,
        note: str = "",
    ) -> None:
        """Name a category or an incident. With neither, change a label's kind or note."""
        self._check(category)
        self._flush()
        self.teacher.label(name, kind, category, incident, note)
        self._relabelled()

    def unlabel(
        self, name: str | None = None, *, category: int | None = None, incident: int | None = None
    ) -> None:
        """Take the label off a category or an incident or, given only a name, remove that label."""
        self._flush()
        self.recorder.interrupt()
        self._prepare()
        self.teacher.unlabel(name, category, incident)
        self.taught = 0
        self._relabelled()

    def labels(self) -> list[LabelUse]:
        self._flush()
        return self.teacher.uses()

    def latest(self) -> dict[str, float]:
        """The latest sample's values."""
        return {} if self.routine is None else dict(zip(self.features, self.routine.values(), strict=False))

    def samples(self, name: str | None = None, category: int | None = None) -> list[NDArray[np.float64]]:
        """The kept samples of a label or a category and those to tell them from, for `learn_rule`."""
        self._check(category)
        return Evidence(self.teacher, self._ready(), name, category).samples()

    def signature(self, name: str) -> Signature:
        """A label as a signature, for another host."""
        book, evidence = self.teacher.book, Evidence(self.teacher, self._ready(), name, None)
        return evidence.signature(book.labels[book.require(name)], self.features)

    def _ready(self) -> Routine:
        if self.routine is None:
            raise ValueError("the stream is still warming up")
        self._flush()
        self._prepare()
        return self.routine

    def _check(self, category: int | None) -> None:
        if category is not None and not 0 < category <= self.highest_category:
            raise ValueError(f"there is no category {category}")

    def snapshot(self) -> dict[str, bytes]:
        self._flush()
        parts = {
            f"{CLIP_PART}{number}": entry.packed for number, entry in self.teacher.archive.entries.items()
        }
        parts[LABELS_PART] = msgspec.msgpack.encode((self.teacher.book, self.highest_category))
        return (
            parts
            if self.routine is None
            else parts | dict(zip(ROUTINE_PARTS, self.routine.parts(), strict=True))
        )

    def load(self, parts: Mapping[str, bytes]) -> None:
        """Take up a snapshot, in a new Diagnoser. Parts that are not its own are left alone."""
        try:
            saved = msgspec.msgpack.decode(parts[LABELS_PART], type=tuple[LabelBook, int])
            self.teacher.book, self.highest_category = saved
            if any(name in parts for name in ROUTINE_PARTS):
                self.routine = Routine(*[parts[name] for name in ROUTINE_PARTS])
            for number in sorted(
                [int(name.removeprefix(CLIP_PART)) for name in parts if name.startswith(CLIP_PART)]
            ):
                self.teacher.archive.put(number, Clip(**unpack(parts[f"{CLIP_PART}{number}"])))
        except (KeyError, TypeError, AttributeError, ValueError, msgspec.MsgspecError) as error:
            raise ValueError(f"the saved diagnosis is damaged: {error!r}") from None
        self._relabelled()
