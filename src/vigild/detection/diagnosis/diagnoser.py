"""Name a stream's state, sample by sample: by its label if it has one, or else by a signature."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vigild.config.signatures import Signature, load_signatures
from vigild.detection import catalogue
from vigild.detection.diagnosis import stoppages
from vigild.detection.diagnosis.archive import Archive, Entry, Shelf
from vigild.detection.diagnosis.labels import LabelBook, kind_of
from vigild.detection.diagnosis.matching import matcher
from vigild.detection.diagnosis.patterns import Floats
from vigild.detection.diagnosis.plain import Plain
from vigild.detection.diagnosis.recogniser import Recogniser
from vigild.detection.diagnosis.recorder import Recorder
from vigild.detection.diagnosis.routine import Routine
from vigild.detection.diagnosis.subtle import LEAST_ROWS
from vigild.detection.findings import Finding
from vigild.detection.results import Deviation, Diagnosis
from vigild.detection.stages import Stages
from vigild.detection.stored import current
from vigild.detection.symptoms import EARLIER
from vigild.detection.tables import ENDLESS, SYMPTOMS

GRACE = 2  # samples without its symptoms for which a label stays
SHORTEST_STRIDE, LONGEST_STRIDE = 8, 2048  # samples between those that are kept of routine
STANDS_OUT = 0.6  # the score of a routine sample that is worth keeping for itself
NO_BASIS = current.Basis(np.zeros(0), np.zeros(0), 0)


class Diagnoser:
    """`basis` is the scale that the recogniser was made on. It is renewed only while nothing is named."""

    def __init__(self, stages: Stages) -> None:
        self.stages, self.book, self.archive, self.routine = stages, LabelBook(), Archive(), Routine()
        self.recorder = Recorder(current.Take())
        self.use_signatures(None)
        self.names: list[str | None] = [None]
        self.faults = b"\0"
        self.recogniser: Any = None
        self.basis = NO_BASIS
        self.window: current.Window | None = None
        self.labelled = self.odd = self.watches_calm = False
        self.answer = self.lapse = self.taught = self.visited = self.next_kept = self.dismissed = (
            self.width
        ) = 0
        self.confidence = 0.0

    def use_signatures(self, signatures: Sequence[Signature] | None) -> None:
        self.signatures = None if signatures is None else tuple(signatures)
        self.matcher: Any = None  # until it is needed
        self.matched: tuple[str, ...] | None = None  # the features that it was asked about
        self.matchable = False

    def lesson(self, name: str) -> int:
        """The id of a label that comes with a sample. An empty name has none, but marks a taught history."""
        if not name:
            return 0
        if name == self.names[self.taught]:
            return self.taught
        label = self.book.find(name)
        if not label:
            label = self.book.add(name, kind_of(name))
            self.relabelled(label)
        return label

    def step(self, taught: int) -> int:
        """Name the sample that the stages have just taken, and return its label's id or 0."""
        stages, was_odd = self.stages, self.odd
        self.odd = stages.evidence > 1 or stages.symptoms.active != 0 or stages.surprises.longest_run > 1
        self.odd |= stages.surprises.jumps > 0
        if self.taught and not taught:  # The history says that this is over, whatever stays of it.
            self.dismissed, self.answer = stages.clock.samples - 1, 0
        self.taught = taught
        if taught:
            self.answer, self.confidence = taught, 1.0
        elif self.labelled:
            if self.odd and not was_odd:
                self.renew_basis(False)
            if self.recogniser is None or self.width != stages.readings.table.size:
                self.current()
            if self.odd or self.answer or self.watches_calm:
                self.recognise()
        return self.answer

    def recognise(self) -> None:
        stages, recogniser, label, confidence = self.stages, self.recogniser, 0, 0.0
        if recogniser.subtle is not None:
            window = None if stages.clock.pause else self.window
            self.window, label, confidence = recogniser.subtle.name(window, self.values(), self.answer)
        # The window is the sharper judge of calm, where a symptom merely lingers.
        calm = not confidence and (not self.odd if recogniser.subtle is None else stages.evidence <= 1)
        if self.odd and recogniser.plain.standing and not stages.any_returned():
            plain, sure = self.name_symptoms(recogniser.plain)
            if plain and sure > confidence and not (confidence and plain == self.book.of_routine):
                label, confidence = plain, sure
        if not label and (label := recogniser.by_category.get(stages.states.id_of(stages.states.slot), 0)):
            label, confidence = label if calm or self.is_fault_label(label) else 0, 1.0
        self.lapse = 0 if label else self.lapse + 1
        if label:
            self.answer, self.confidence = label, confidence
        elif calm or self.lapse > GRACE or stages.news > 1 or not self.is_fault():
            self.answer, self.confidence = self.book.of_routine if calm else 0, 1.0

    def name_symptoms(self, plain: Plain) -> tuple[int, float]:
        """Symptoms that came apart are named apart, the latest first, and failing that together.

        An earlier fault gets its name back only once the latest has been told as what it is.
        """
        symptoms, offsets = self.stages.symptoms, self.values() - self.expected()
        latest = onset = symptoms.newest(ENDLESS)
        several = symptoms.newest(latest - EARLIER) > self.dismissed
        while several and onset > self.dismissed:
            part = self.only(offsets, max(onset - EARLIER, self.dismissed), onset)
            found = plain.name(part, self.answer)
            if found[0]:
                return found
            if self.stages.clock.samples - onset <= EARLIER and plain.excess(part).any():
                break
            onset = symptoms.newest(onset - EARLIER)
        return plain.name(self.only(offsets, self.dismissed, latest), self.answer)

    def only(self, offsets: Floats, after: float, until: float) -> Floats:
        """Without the symptoms that were news before or after these samples."""
        symptoms, offsets = self.stages.symptoms, offsets.copy()
        for j in range(len(offsets)):
            if symptoms.is_older(j, after) or symptoms.is_older(j, ENDLESS) != symptoms.is_older(j, until):
                offsets[j] = 0
        return offsets

    def record(self, category: int, incident: int, in_history: bool) -> None:
        """Learn from the sample, now that it has its category and incident."""
        stages, taught = self.stages, self.taught
        if self.answer != self.visited and (self.answer or not incident):
            self.visited = self.answer
            if self.answer:
                self.book.see(self.answer, stages.clock.stamp)
        is_routine = not (self.odd or incident or self.is_fault_label(taught))
        if incident or taught or self.recorder.incident or self.recorder.taught:
            self.record_clip(category, incident, is_routine)
        if in_history and not incident and not self.is_fault_label(taught) and (taught or is_routine):
            self.routine.follow_history(self.values())
        stride = min(max(stages.clock.samples // 16, SHORTEST_STRIDE), LONGEST_STRIDE)
        # A sample that stands out teaches the network most, so it need not wait as long.
        due = self.next_kept - (stride // 2 if stages.evidence > STANDS_OUT else 0)
        if is_routine and stages.clock.samples >= due:
            self.routine.keep(self.values(), self.expected(), category)
            self.next_kept = stages.clock.samples + stride

    def record_clip(self, category: int, incident: int, is_routine: bool) -> None:
        recorder, taught = self.recorder, self.taught
        self.keep(recorder.follow(incident, taught))
        if taught and is_routine:
            if self.book.of_routine != taught:
                self.book.name_routine(taught)
                self.recogniser = None
        elif (taught or (incident and self.stages.symptoms.showing)) and recorder.wants(category):
            ended = recorder.add(
                self.stages.clock, self.stages.explainer, self.stages.symptoms, category or -1
            )
            if recorder.age == LEAST_ROWS and self.is_fault_label(taught):
                self.routine.relate()
            self.keep(ended)

    def keep(self, clip: current.Clip | None) -> None:
        if clip is not None:
            entry = self.archive.put(clip)
            self.archive.trim(self.claim, self.stages.readings.table.size)
            if self.claim(entry):
                self.renew_basis(True)

    def end_clip(self) -> None:
        if clip := self.recorder.close():
            self.archive.put(clip)

    def claim(self, entry: Entry) -> int:
        """A label that learns from this clip, or 0."""
        if not self.labelled:
            return 0
        for word in reversed(self.book.words):
            if (
                word.number == entry.incident
                if word.target == "incident"
                else word.number in entry.categories
            ):
                return word.label
        return entry.taught if entry.taught in self.book.labels else 0

    def shelve(self, shelf: Shelf) -> None:
        self.archive.shelve(shelf, self.claim)
        if not self.labelled:
            self.archive.squeeze()

    def relabelled(self, spared: int = 0) -> None:
        self.read_labels(spared)
        self.renew_basis(True)

    def read_labels(self, spared: int) -> None:
        self.book.tidy({spared, self.taught, *[entry.taught for entry in self.archive.entries.values()]})
        labels = [self.book.labels.get(number) for number in range(self.book.next_id)]
        self.names = [label.name if label else None for label in labels]
        self.faults = bytes([label is not None and label.kind == "fault" for label in labels])
        self.labelled, self.recogniser, self.answer = bool(self.book.labels), None, 0
        self.archive.fetch(self.claim)  # Now, so that naming a sample never waits for the shelf.

    def renew_basis(self, anyway: bool) -> None:
        """Follow the scales once they have moved, and routine once half of what is kept of it is new."""
        bands, old = self.stages.scales.table["tolerance"].astype(float), self.basis
        same = len(bands) == len(old.bands) and ((bands <= 2 * old.bands) & (old.bands <= 2 * bands)).all()
        if anyway or not same or self.routine.kept - old.kept > len(self.routine.categories) // 2:
            self.routine.widen(self.expected())
            self.basis = current.Basis(
                self.expected(), bands, self.routine.kept, self.routine.values, self.routine.offsets
            )
            self.recogniser = None

    def current(self) -> Any:
        """The recogniser, up to date with the labels."""
        if len(self.basis.level) != self.stages.readings.table.size or self.basis.values is None:
            self.renew_basis(True)
        if self.recogniser is None:
            self.recogniser = found = Recogniser(
                self.book, self.archive, self.basis, self.routine.relations, self.typical
            )
            self.width = len(self.basis.level)
            self.watches_calm = bool(found.subtle or found.by_category or self.book.of_routine)
        return self.recogniser

    def typical(self, category: int) -> Floats:
        return catalogue.typical_of(self.stages, category)

    def values(self) -> Floats:
        return self.stages.explainer.levels(False)

    def expected(self) -> Floats:
        return self.stages.explainer.levels(True)

    def name(self) -> str | None:
        return self.names[self.answer]

    def is_fault_label(self, label: int) -> bool:
        return label != 0 and bool(self.faults[label])

    def is_fault(self) -> bool:
        return self.is_fault_label(self.answer)

    def is_normal(self) -> bool:
        """Whether the sample is one that the operator, or a signature of theirs, calls normal."""
        may_be = not self.lapse if self.answer else self.has_signatures()
        found = self.diagnose(self.stages.explainer.deviations(-1)) if may_be else None
        return found is not None and found.kind == "normal" and not found.alternatives

    def is_harmless(self, j: int, normal: bool) -> bool:
        """Whether a feature is off no further than its `normal` label allows, or a slight one that was."""
        if normal and (self.taught or not self.answer):
            return True
        offset = self.stages.explainer.level(j, False) - self.stages.explainer.level(j, True)
        return self.labelled and self.current().plain.allows(self.answer if normal else 0, j, offset)

    def diagnose(self, deviations: Sequence[Deviation]) -> Diagnosis | None:
        """The latest sample's label or, failing that, the signature that its deviations match."""
        if self.answer:
            return self.diagnosis(self.answer, self.confidence)
        return self.matcher.match(deviations) if self.has_signatures() else None

    def has_signatures(self) -> bool:
        """Whether any of them speaks of a feature of this stream."""
        names = self.stages.explainer.names
        if self.matched is not names:
            self.matcher = matcher(load_signatures() if self.signatures is None else self.signatures)
            self.matched, self.matchable = names, self.matcher.knows(names)
        return self.matchable

    def diagnosis(self, number: int, confidence: float) -> Diagnosis:
        label = self.book.labels[number]
        seen = label.seen_before if number == self.visited else label.last_seen
        return Diagnosis("label", label.name, label.kind, confidence, label.note, (), seen)

    def name_stoppage(self, finding: Finding, feature: int) -> Diagnosis | None:
        label = stoppages.label_of(finding, feature, self.stages.clock.time, self.book, self.archive)
        return self.diagnosis(label, 1.0) if label else None

    def note_alert(self, incident: int, finding: Finding, feature: int | None) -> None:
        """Keep its gist."""
        places = self.stages.explainer.names
        offsets = {places.index(each.name): each.value - each.expected for each in finding.features}
        kind = SYMPTOMS if feature is None else stoppages.gist_kind(finding)
        self.archive.note(
            incident,
            self.stages.clock.time,
            kind,
            finding.category or 0,
            offsets if feature is None else {feature: stoppages.gist_size(finding)},
        )

    def save(self) -> list[Any]:
        own = current.Naming(
            self.answer,
            self.lapse,
            self.visited,
            self.next_kept,
            self.dismissed,
            self.odd,
            self.confidence,
            self.window,
        )
        return [
            own,
            self.basis,
            self.book.save(),
            self.routine.save(),
            self.recorder.save(),
            current.Gists(self.archive.gists),
        ]

    def load(self, saved: dict[type, Any], frozen: bool) -> None:
        own, self.book, self.routine = (
            saved[current.Naming],
            LabelBook(saved[current.Labels]),
            Routine(saved[current.Routine]),
        )
        self.recorder = Recorder(saved[current.Take])
        self.archive.load(saved[current.Gists], saved[current.Clip])
        self.read_labels(self.recorder.taught)
        self.basis = saved[current.Basis] if len(saved[current.Basis].level) else NO_BASIS
        self.visited, self.next_kept = own.visited, own.next_kept
        if frozen:
            self.end_clip()
        else:
            self.answer, self.lapse, self.odd = own.answer, own.lapse, own.odd
            self.confidence, self.window, self.dismissed = own.confidence, own.window, own.dismissed
