"""The changes that the page can ask for. Each does what a command does."""

from typing import Annotated, Any

import msgspec

from vigild.daemon.commands.labels import label, unlabel
from vigild.daemon.commands.operate import silence
from vigild.daemon.core import Daemon
from vigild.detection.detector import Detector
from vigild.detection.diagnosis.desk import Desk
from vigild.detection.diagnosis.labels import LabelUse
from vigild.detection.results import LabelKind
from vigild.errors import UserError

LONGEST_SILENCE = 366 * 86400


class Change(msgspec.Struct, forbid_unknown_fields=True):
    stream: str

    def apply(self, daemon: Daemon) -> dict[str, Any]:
        raise NotImplementedError

    def labels(self, daemon: Daemon) -> dict[str, LabelUse]:
        return {use.name: use for use in daemon.stream(self.stream).detector.diagnoser.labels()}


class Naming(Change):
    """Without a `kind`, a label keeps the one that it has."""

    name: str
    kind: LabelKind | None = None
    category: int | None = None
    incident: int | None = None

    def apply(self, daemon: Daemon) -> dict[str, Any]:
        if use := self.labels(daemon).get(self.name.strip()):
            self._check_against(use)
        return label(daemon, **msgspec.structs.asdict(self))

    def _check_against(self, use: LabelUse) -> None:
        """The name is filled in, so a click meant for one incident could silence a fault everywhere."""
        alone = use.incidents == [self.incident] or (not use.incidents and use.categories == [self.category])
        if self.kind not in (None, use.kind) and not alone:
            raise UserError(
                f"“{use.name}” is already named as {use.kind} elsewhere. "
                "Choose another name, or change that label under Labels."
            )


class Correction(Change):
    """Give the label `name` another name, kind or note, wherever it is used."""

    name: str
    new_name: str
    kind: LabelKind
    note: str = ""

    def apply(self, daemon: Daemon) -> dict[str, Any]:
        labels, new_name = self.labels(daemon), self.new_name.strip()
        if not (use := labels.get(self.name)):
            raise UserError(f"There is no label “{self.name}” any more.")
        if new_name == self.name:
            return label(daemon, self.stream, self.name, self.kind, note=self.note)
        if new_name in labels:
            raise UserError(f"There is already a label “{new_name}”.")
        if not (use.incidents or use.categories):
            raise UserError(f"“{self.name}” was taught by a replay. Replay with the new name to change it.")
        detector = daemon.stream(self.stream).detector
        # Any step may be refused, so a copy goes first. Then one commit holds them all.
        for each in Detector.restore(detector.snapshot()), detector:
            self._move(each.diagnoser, use, new_name)
        return label(daemon, self.stream, new_name, self.kind, note=self.note)

    def _move(self, desk: Desk, use: LabelUse, new_name: str) -> None:
        for incident in use.incidents:
            desk.label(new_name, self.kind, incident=incident, note=self.note)
        for category in use.categories:
            desk.label(new_name, self.kind, category=category, note=self.note)
        if any(left.name == self.name for left in desk.labels()):
            desk.unlabel(self.name)


class Removal(Change):
    name: str

    def apply(self, daemon: Daemon) -> dict[str, Any]:
        return unlabel(daemon, self.stream, self.name, None, None)


class Silence(Change):
    """None for `seconds` ends it."""

    seconds: Annotated[float, msgspec.Meta(gt=0, le=LONGEST_SILENCE)] | None
    reason: Annotated[str, msgspec.Meta(max_length=200)] = ""

    def apply(self, daemon: Daemon) -> dict[str, Any]:
        answer = silence(daemon, self.stream, self.seconds, reason=self.reason.strip())
        if self.seconds is None and answer["silenced_until"]:
            raise UserError("A pattern or the settings keep this stream silenced: see vigild silence.")
        return answer


CHANGES: dict[str, type[Change]] = {
    "label": Naming,
    "correct": Correction,
    "unlabel": Removal,
    "silence": Silence,
}
