"""What a Detector says."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

AlertKind = Literal[
    "new_category",
    "rare_category",
    "known_fault",
    "overstay",
    "no_data",
    "capacity",
    "resolved",
    "unexpected",
    "sensor_fault",
    "now_routine",
]
Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")
LabelKind = Literal["normal", "fault"]


class Deviation(msgspec.Struct, frozen=True):
    """A feature that is off, in the user's units. `score` is its distance in tolerances."""

    name: str
    value: float
    expected: float
    score: float


class Diagnosis(msgspec.Struct, frozen=True):
    """A name for a state. If the match is ambiguous, `alternatives` holds the names that tie with it."""

    source: Literal["label", "signature"]
    name: str
    kind: LabelKind
    confidence: float
    note: str = ""
    alternatives: tuple[str, ...] = ()
    last_seen: float | None = None


class Alert(msgspec.Struct, frozen=True):
    """`incident` counts up within a stream, and is 0 in a notice. `features` come worst first.

    In a `resolved`, `ended` is the time of the incident's last troubled sample.
    """

    kind: AlertKind
    incident: int
    time: float
    category: int | None
    severity: Severity
    label: str | None
    summary: str
    features: tuple[Deviation, ...] = ()
    score: float = 0.0
    diagnosis: Diagnosis | None = None
    ended: float | None = None


class Verdict(msgspec.Struct, gc=False):
    """What one sample is. A `score` above 1 is unfamiliar, and `alert` is the kind of the first alert."""

    category: int | None
    score: float
    label: str | None
    alert: AlertKind | None = None
    alerts: tuple[Alert, ...] = ()
    features: tuple[Deviation, ...] = ()
    diagnosis: Diagnosis | None = None


class Verdicts(msgspec.Struct, dict=True):
    """The verdicts of a batch by column, and each alert with its row.

    `category_ids` and `label_ids` (into `label_names`) have 0 for none. The columns of objects are made when
    first read. The first `warmup_rows` were part of the warm-up. `outlook`, if asked for, has
    `Detector.outlook` by row.
    """

    score: NDArray[np.float64]
    alerts: list[tuple[int, Alert]]
    category_ids: NDArray[np.int64]
    label_ids: NDArray[np.int64]
    label_names: list[str | None]
    warmup_rows: int = 0
    outlook: NDArray[np.float64] | None = None

    @cached_property
    def category(self) -> NDArray[np.object_]:
        category = self.category_ids.astype(object)
        category[self.category_ids == 0] = None
        return category

    @cached_property
    def label(self) -> NDArray[np.object_]:
        names: NDArray[np.object_] = np.array(self.label_names, object)[self.label_ids]
        return names

    @cached_property
    def alert(self) -> NDArray[np.object_]:
        kinds = np.full(len(self.score), None)
        for row, pairs in groupby(self.alerts, itemgetter(0)):
            kinds[row] = leading([alert for _, alert in pairs]).kind
        return kinds


def leading(alerts: Sequence[Alert]) -> Alert:
    """A sample may close one incident and open the next, or give a notice too. The opening is what counts."""
    return next((alert for alert in alerts if alert.kind not in ("resolved", "now_routine")), alerts[0])


class State(msgspec.Struct):
    """A category as an operator sees it. `family` is its parent in the tree."""

    category: int
    family: int
    variants: int
    label: str | None
    routine: bool
    first_seen: float
    last_seen: float
    visits: int
    samples: int
    typical: dict[str, float]


class Status(msgspec.Struct):
    """Where a Detector stands. `progress` runs from 0 to 1 over the warm-up, and `lacks` says the rest."""

    warming_up: bool
    progress: float
    lacks: str
    samples: int
    categories: int
    category: int | None
    score: float
    label: str | None
    incident: int | None
    silenced_until: float | None
