"""Labels on what the watchers find. That has no symptoms, and is known by its kind and its feature."""

from vigild.detection.diagnosis.archive import Archive
from vigild.detection.diagnosis.labels import LabelBook
from vigild.detection.findings import Finding
from vigild.detection.tables import ENDLESS, GIST_KINDS
from vigild.detection.tuning import DAY, HOUR

LONGER = 1.5  # times the labelled silence that is still the same
SAME_HOUR = 1.5 * HOUR


def gist_kind(finding: Finding) -> int:
    kind = finding.manner if finding.kind == "unexpected" else finding.kind
    return GIST_KINDS.index(kind)


def gist_size(finding: Finding) -> float:
    """A silence is taken to last for ever until it has ended. Of a shift, only the way counts."""
    fell = finding.manner == "shifted" and finding.features[0].value < finding.features[0].expected
    return -ENDLESS if fell else ENDLESS


def label_of(finding: Finding, feature: int, began: float, book: LabelBook, archive: Archive) -> int:
    """A silence must also begin at the same hour, and not last far longer."""
    for incident, label in reversed(book.given("incident").items()):
        for gist in archive.gist_of(incident):
            if (gist["kind"], gist["feature"]) != (gist_kind(finding), feature):
                continue
            if gist["size"] * gist_size(finding) < 0:
                continue
            same_hour = abs((began - gist["time"] + DAY / 2) % DAY - DAY / 2) < SAME_HOUR
            if finding.kind != "no_data" or (same_hour and finding.seconds < LONGER * gist["size"]):
                return label
    return 0
