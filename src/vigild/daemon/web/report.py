"""The backtest report: the explorer's views of a replay, in one file."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any

import msgspec

from vigild.daemon.evidence.curves import curves
from vigild.daemon.evidence.witness import keep_rows
from vigild.daemon.message import SEVERITIES
from vigild.daemon.situations.report import Report
from vigild.daemon.web.assets import page
from vigild.daemon.web.fleet import Case, Fleet, Line, count_conditions, worst
from vigild.daemon.web.recorder import MAX_ROWS, Recording
from vigild.daemon.web.views import Condition
from vigild.daemon.web.zone import local_zone


class Totals(msgspec.Struct):
    """The terminal's figures. The report works out none of its own, so the two cannot differ."""

    pages: int
    critical: int
    watched_days: float | None
    pages_per_day: float | None
    critical_per_day: float | None


class Backtest(msgspec.Struct):
    """One stream. `facts` are the terminal's lines about it."""

    recording: Recording
    totals: Totals
    facts: dict[str, str]


class Run(msgspec.Struct):
    """The replay as a whole. `notes` are the terminal's."""

    title: str
    totals: Totals
    settings: dict[str, str]
    notes: list[str]
    frozen: bool


def write_report(
    path: Path, run: Run, backtests: Sequence[Backtest], situations: Sequence[Report] = ()
) -> None:
    recordings = {test.recording.view.name: test.recording for test in backtests}
    cases = [Case.of(name, each) for name, found in recordings.items() for each in found.view.incidents]
    cases = worst(cases, len(cases))
    keep_rows(filter(None, (recordings[case.stream].evidence.get(case.id) for case in cases)), MAX_ROWS)
    lines = [Line(name, _condition(each), pages=each.severities.total()) for name, each in recordings.items()]
    severities: Counter[str] = sum((each.severities for each in recordings.values()), Counter())
    days = {day for each in recordings.values() if each.clock == "dates" for day in each.days}
    data = {
        "run": run,
        "zone": local_zone(datetime.combine(day, time(12)).timestamp() for day in days),
        "lines": sorted(lines, key=Line.urgency),
        "conditions": count_conditions(lines),
        "fleet": Fleet.of(severities, worst(cases), situations),
        "streams": [_stream(test) for test in backtests],
    }
    path.write_text(page(msgspec.json.encode(data).decode()), encoding="utf-8")


def _condition(recording: Recording) -> Condition:
    status = recording.view.status
    quiet: Condition = "stopped" if status.warming_up else "silenced" if status.silenced_until else "calm"
    return next((severity for severity in reversed(SEVERITIES) if recording.severities[severity]), quiet)


def _stream(test: Backtest) -> dict[str, Any]:
    recording = test.recording
    return msgspec.structs.asdict(recording.view) | {
        "condition": _condition(recording),
        "clock": recording.clock,
        "warmup": recording.warmup,
        "days": [
            {"date": day, "learning": found.learning, "watched": found.watched, "counts": dict(found.counts)}
            for day, found in recording.days.items()
        ],
        "totals": test.totals,
        "facts": test.facts,
        # As text, which the page parses only when the incident is chosen.
        "evidence": {
            incident: msgspec.json.encode(curves(evidence)).decode()
            for incident, evidence in recording.evidence.items()
        },
    }
