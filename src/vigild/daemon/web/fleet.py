"""What the page and the report show of all streams together."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Self, get_args

import msgspec

from vigild.daemon.message import rank
from vigild.daemon.situations.report import Excerpt, Report
from vigild.daemon.web.incidents import Incident, Step
from vigild.daemon.web.views import Condition
from vigild.detection.results import Severity

MAX_CASES = 100
MAX_NAMES = 50
URGENCY = {condition: place for place, condition in enumerate(get_args(Condition))}


class Line(msgspec.Struct):
    """A line in the list of streams. A report gives its `pages`."""

    name: str
    condition: Condition
    label: str | None = None
    pages: int = 0

    def urgency(self) -> tuple[int, int, str]:
        return URGENCY[self.condition], -self.pages, self.name


class Case(msgspec.Struct):
    """An incident among those of other streams."""

    stream: str
    id: int
    start: float
    end: float | None
    severity: Severity
    title: str
    taught: bool
    steps: list[Step]
    score: float
    open: bool

    @classmethod
    def of(cls, stream: str, incident: Incident, *, is_open: bool = False) -> Self:
        shared = {name: getattr(incident, name) for name in cls.__struct_fields__ if hasattr(incident, name)}
        return cls(stream=stream, score=max(alert.score for alert in incident.alerts), open=is_open, **shared)

    def gravity(self) -> tuple[bool, int, float, float]:
        return self.open, rank(self.severity), self.score, self.start


class Situation(msgspec.Struct):
    """Of its `count` streams, the `worst` have their incidents here, and some `others` their names."""

    id: int
    severity: Severity
    summary: str
    began: float
    count: int
    worst: tuple[Excerpt, ...]
    others: list[str]

    @classmethod
    def of(cls, report: Report) -> Self:
        told = {excerpt.stream for excerpt in report.worst}
        others = [name for name in report.streams[:MAX_NAMES] if name not in told]
        began = report.began.timestamp()
        return cls(
            report.situation, report.severity, report.summary, began, report.count, report.worst, others
        )


class Fleet(msgspec.Struct):
    """`incidents` counts by severity those that are open, or all of a report. The lists have the worst."""

    incidents: dict[str, int]
    cases: list[Case]
    situation_count: int
    situations: list[Situation]

    @classmethod
    def of(cls, incidents: Mapping[str, int], cases: list[Case], reports: Sequence[Report]) -> Self:
        gravest = heapq.nlargest(MAX_CASES, reports, key=lambda report: (rank(report.severity), report.count))
        return cls(dict(incidents), cases, len(reports), [Situation.of(report) for report in gravest])


def worst(cases: Iterable[Case], most: int = MAX_CASES) -> list[Case]:
    return heapq.nlargest(most, cases, key=Case.gravity)


def count_conditions(lines: Iterable[Line]) -> dict[Condition, int]:
    counts = Counter(line.condition for line in lines)
    return {condition: counts[condition] for condition in URGENCY if counts[condition]}
