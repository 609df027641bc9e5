"""What the stages have found, on its way to becoming an alert."""

from typing import Literal

import msgspec

from vigild.detection.results import AlertKind, Deviation, Diagnosis, Severity

# How the first feature is off, which decides how the alert puts it.
Manner = Literal["is", "crept", "restless", "steady", "missing", "stuck", "absent", "shifted", "word"]
Means = list[tuple[int, float, float]]  # features, each with its mean over some hours and the usual one


class Finding(msgspec.Struct, kw_only=True):
    kind: AlertKind
    time: float
    severity: Severity = "warning"
    category: int | None = None
    label: str | None = None
    score: float = 0.0
    features: tuple[Deviation, ...] = ()
    diagnosis: Diagnosis | None = None
    manner: Manner = "is"
    seconds: float = 0.0  # how long it has lasted
    waited: float = 0.0  # samples since it began, for which it was let pass
    remark: str = ""
    sizes: dict[str, float] = {}  # the offsets of the features that are the news
    pause: float = 0.0  # seconds for which a flapping state stays away
