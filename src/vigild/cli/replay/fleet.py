"""The situations of a replay, found as the daemon would find them."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from vigild.cli.replay.output import inert, write_alerts
from vigild.config.paging import Dependency, SeverityRule
from vigild.daemon.message import Message
from vigild.daemon.place import Place, device_of
from vigild.daemon.severity import graded
from vigild.daemon.situations.grouping import Grouping, Situation
from vigild.daemon.situations.incident import Incident, incident_key
from vigild.daemon.situations.report import Report
from vigild.detection.results import Alert

NODE = "replay"
RECENT = 16  # Samples that show a stream's spacing.


class Rules(NamedTuple):
    severity: tuple[SeverityRule, ...] = ()
    depends: tuple[Dependency, ...] = ()


class Sighting(NamedTuple):
    alert: Message
    spacing: float


class Lookout:
    """Makes sightings of the Detectors' alerts."""

    def __init__(self, rules: tuple[SeverityRule, ...]) -> None:
        self._rules = rules
        self._recent: dict[str, NDArray[np.float64]] = {}

    def sightings(
        self, stream: str, times: NDArray[np.float64] | None, alerts: list[tuple[int, Alert]]
    ) -> Iterator[tuple[int, Sighting]]:
        """A stream's alerts of one batch, each with its row."""
        times, before = np.empty(0) if times is None else times, self._recent.get(stream, np.empty(0))
        self._recent[stream] = np.concatenate([before, times[-RECENT:]])[-RECENT:]
        for row, alert in alerts:
            recent = np.concatenate([before, times[: row + 1][-RECENT:]])[-RECENT:]
            steps = sorted(step for step in np.diff(recent).tolist() if step > 0) or [0]
            message = Message.of(alert, NODE, stream)
            message = msgspec.structs.replace(message, severity=graded(message, self._rules))
            yield row, Sighting(message, steps[len(steps) // 2])


class Fleet:
    """Groups alerts in the order in which they come. `seen` holds them all, each with its situation."""

    def __init__(self, rules: Rules) -> None:
        self.seen: list[Sighting] = []
        self._rules = rules
        self._grouping = Grouping({})
        self._situations: dict[int, tuple[Situation, float]] = {}  # Each with the time of its last change.

    def add(self, sighting: Sighting) -> Message:
        alert, spacing = sighting
        if alert.in_open_incident:
            place = Place(NODE, device_of(alert.stream), spacing)  # One replay's streams are as one table's.
            incident = Incident.of(alert, place, self._rules.depends)
            situation: Situation | None = self._grouping.add(incident)[-1]
        else:
            situation = self._grouping.close(incident_key(alert.stream, alert.incident))
        if situation:
            self._situations[situation.number] = situation, alert.time.timestamp()
        alert = msgspec.structs.replace(alert, situation=situation.number if situation else None)
        self.seen.append(Sighting(alert, spacing))
        return alert

    def reports(self) -> list[Report]:
        return [
            Report.of(situation, "updated" if situation.open_incidents else "resolved", NODE, time)
            for situation, time in self._situations.values()
        ]


def settle(seen: list[Sighting], rules: Rules, output: Path | None, alerts: Path | None) -> list[Report]:
    """Group again in time order, since streams may have come one after another, and correct the files."""
    fleet, moments = Fleet(rules), []
    latest: dict[str, datetime] = {}
    for alert, _ in seen:  # A stream's own alerts keep their order, whatever its clock did.
        latest[alert.stream] = max(alert.time, latest.get(alert.stream, alert.time))
        moments.append(latest[alert.stream])
    placed = {index: fleet.add(seen[index]) for index in sorted(range(len(seen)), key=moments.__getitem__)}
    settled = [placed[index] for index in range(len(seen))]
    if settled != [alert for alert, _ in seen]:
        if alerts:
            with alerts.open("wb") as file:
                write_alerts(file, settled)
        if output:
            _renumber(output, settled)
    return fleet.reports()


def _renumber(output: Path, alerts: list[Message]) -> None:
    rows = {(alert.stream, str(alert.incident), alert.situation) for alert in alerts}
    schema = {"stream": pl.String, "incident": pl.String, "situation": pl.Int64}
    numbers = pl.LazyFrame(list(rows), schema, orient="row").with_columns(inert("stream"))
    verdicts = pl.scan_csv(output, infer_schema=False, glob=False).drop("situation")
    draft = output.with_suffix(".settled")
    verdicts.join(numbers, ["stream", "incident"], "left", maintain_order="left").sink_csv(draft)
    draft.replace(output)
