"""A daemon's situations: it keeps them in the state file, and decides when each is reported and to whom."""

import time
from collections.abc import Callable

import msgspec

from vigild.config.paging import Dependency, Level
from vigild.config.settings import Settings
from vigild.daemon.message import Message, rank
from vigild.daemon.place import Place
from vigild.daemon.records import Records
from vigild.daemon.saver import Saver
from vigild.daemon.situations.grouping import Grouping, Situation
from vigild.daemon.situations.incident import Incident, incident_key
from vigild.daemon.situations.mailbox import Mailbox
from vigild.daemon.situations.report import Kind, Report

MOST_RESOLVED = 200


class Desk:
    """`open` and `resolved` hold the latest report of each situation, by its number as text.

    The broker gets every report. Each `[notify]` table gets one when a situation reaches its severity,
    one when it becomes critical, and then one when it resolves.
    """

    def __init__(
        self, saver: Saver, settings: Callable[[], Settings], link: Callable[[str, int], str]
    ) -> None:
        self._saver, self._settings, self._link = saver, settings, link
        self.open = saver.records("open situations", Report)
        self.resolved = saver.records("resolved situations", Report)
        self.outbox = Mailbox(saver.records("situations for the broker", Report))
        self._counters = saver.records("counters", int)
        self._receivers: Records[Level] = saver.records("receivers", Level)
        self._notifications: dict[str, Mailbox] = {}
        if saver.store.skip:
            self._counters["situation"] = self._counters.get("situation", 1) + saver.store.skip
        self.grouping = Grouping(saver.records("incidents", Incident), self._counters.get("situation", 1))
        # A crash may have come between an incident and the report of it.
        self._changed = {
            number: situation
            for number, situation in self.grouping.open.items()
            if not (told := self.open.get(str(number))) or told.open_incidents != situation.open_incidents
        }

    def adopt_receivers(self) -> None:
        """They are saved, since a command on a stopped daemon's state may lack the settings."""
        wanted = {name: table.severity for name, table in self._settings().notify.items()}
        if wanted != dict(self._receivers):
            self._receivers.clear()
            self._receivers.update(wanted)

    def notifications(self, name: str) -> Mailbox:
        if name not in self._notifications:
            self._notifications[name] = Mailbox(self._saver.records(f"notify {name}", Report))
        return self._notifications[name]

    def add(self, alert: Message, place: Place, dependencies: tuple[Dependency, ...]) -> int:
        """Place an alert of an open incident, and return its situation."""
        if self._saver.problem:  # A restart would not know of this number. No other run shares the time.
            self.grouping.skip_to(time.time_ns() // 1_000_000)
        situations = self.grouping.add(Incident.of(alert, place, dependencies))
        if self._counters.get("situation") != self.grouping.next_number:
            self._counters["situation"] = self.grouping.next_number
        for situation in situations:
            self._note(situation)
        return situations[-1].number

    def close(self, stream: str, incident: int, *, silenced: bool = False) -> int | None:
        situation = self.grouping.close(incident_key(stream, incident))
        if situation:
            self._note(situation, silenced)
        return situation.number if situation else None

    def report_changes(self) -> None:
        """Lesser changes are gathered until this is called, so that a storm makes few reports."""
        for situation in list(self._changed.values()):
            self._report(situation)

    def reports(self, *, resolved: bool = False) -> list[Report]:
        """The open situations, worst first, and then perhaps the resolved ones, latest first."""
        self.report_changes()
        worst_first = sorted(self.open.values(), key=lambda r: (rank(r.severity), r.count), reverse=True)
        return worst_first + (list(self.resolved.values())[::-1] if resolved else [])

    def latest(self, report: Report) -> Report:
        """A report that has waited, or else the newer one that says the same of more streams."""
        self.report_changes()
        newer = self.open.get(str(report.situation))
        return newer if newer and newer.severity == report.severity else report

    def _note(self, situation: Situation, silenced: bool = False) -> None:
        self._changed[situation.number] = situation
        told = self.open.get(str(situation.number))
        if not told or told.severity != situation.severity or not situation.open_incidents:
            self._report(situation, silenced)

    def _report(self, situation: Situation, silenced: bool = False) -> None:
        del self._changed[situation.number]
        key, settings = str(situation.number), self._settings()
        told = self.open.get(key)
        kind: Kind = "resolved" if not situation.open_incidents else "updated" if told else "opened"
        report = Report.of(situation, kind, self._saver.store.node, time.time())
        link = self._link(report.cause.stream, report.cause.incident)
        report = msgspec.structs.replace(report, link=link, silenced=silenced)
        if kind == "resolved":
            self.open.pop(key, None)
            self._remember(report)
        else:
            self.open[key] = report
        if self._saver.store.publishing:
            self.outbox.put(report, settings.limits.outbox)
        for name, least in self._receivers.items():
            if is_news(report, told, least):
                self.notifications(name).put(
                    msgspec.structs.replace(report, streams=()), settings.limits.outbox
                )

    def _remember(self, report: Report) -> None:
        self.resolved[str(report.situation)] = report
        streams, limit = sum(each.count for each in self.resolved.values()), self._settings().limits.history
        while len(self.resolved) > MOST_RESOLVED or streams - report.count > limit:
            streams -= self.resolved.pop(next(iter(self.resolved))).count


def is_news(report: Report, told: Report | None, least: Level) -> bool:
    if rank(report.severity) < rank(least):
        return False
    if told is None or report.kind == "resolved" or rank(told.severity) < rank(least):
        return True
    return report.severity == "critical" != told.severity
