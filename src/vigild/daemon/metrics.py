"""What /metrics tells. It is gathered in turns, so that no alert waits for it."""

import time
from collections.abc import Iterator
from itertools import chain

from vigild import __version__
from vigild.collectors.protocol import REASONS
from vigild.daemon.core import Daemon
from vigild.daemon.exposition import Family, process_pieces
from vigild.daemon.health import BROKER_CAUSES, TABLE_REASONS
from vigild.daemon.message import KINDS, SEVERITIES, rank
from vigild.daemon.situations.report import Report
from vigild.daemon.stream import Extras, Stream, state_name
from vigild.daemon.tasks import paced
from vigild.detection.detector import Detector

PIECE_STREAMS = 25
TOP_FEATURES = 3
LINGER = 300  # Seconds for which an ended situation still shows, so that no scrape misses a short one.
FAMILIES = {
    "samples_total": "Samples that the detector has seen.",
    "new_categories_total": "Categories made after warm-up.",
    "alerts_total": "Alerts raised.",
    "incidents_total": "Incidents that opened at, or rose to, a severity.",
    "dropped_samples_total": "Input that was refused.",
    "categories": "Categories known.",
    "category": "The latest sample's category, or 0.",
    "score": "How strange the latest sample is.",
    "score_threshold": "The score above which a sample is unfamiliar.",
    "warming_up": "1 during warm-up.",
    "warmup_progress": "From 0 to 1.",
    "silenced": "1 while silenced.",
    "clock_offset_seconds": "How far ahead the device's clock is, if it is in another time zone.",
    "incident_open": "1 while an incident is open.",
    "incident_severity": "The open incident's: 1 info, 2 warning, 3 critical; or 0.",
    "state_info": "The label of the current state.",
    "feature_deviation": "The latest sample's most deviant features, in tolerances.",
    "feature_value": "The latest sample, of streams that have labels.",
    "last_alert_timestamp_seconds": "When the latest alert other than resolved was raised.",
    "last_alert_info": "The sentence and the link of an incident that is open, or was a moment ago.",
    "situations_open": "Open situations.",
    "situation_severity": "1 info, 2 warning, 3 critical, until 5 minutes after its end; or 0.",
    "situation_streams": "Streams in the situation.",
    "situation_info": "The situation's likely cause, summary, runbook and link.",
    "collector_up": "1 while the collector works.",
    "collector_empty": "1 while the collector works, but gives no samples.",
    "collector_failures_total": "Times that the collector failed or hung.",
    "collector_silence_seconds": "Time since the collector's last sign of life.",
    "target_up": "1 while one of a table's targets answers.",
    "node_up": "1 while a followed node is online.",
    "notifications_total": "Notifications that were delivered or dropped, and attempts that failed.",
    "notifications_oldest_age_seconds": "How long the oldest notification has waited.",
    "streams": "Streams being watched.",
    "streams_set_aside": "Streams that cannot be restored.",
    "build_info": "The version and the node's name.",
    "settings_ok": "0 after a reload was refused.",
    "state_writable": "0 while the state cannot be saved.",
    "save_failures_total": "Failed attempts to save.",
    "outbox_alerts": "Alerts that the broker has not accepted yet.",
    "outbox_oldest_age_seconds": "How long the oldest of them has waited.",
    "overflow_total": "Alerts that a full queue has merged or dropped.",
    "mqtt_connected": "1 while connected to the broker.",
    "mqtt_problem": "1 for what hinders publishing now.",
    "mqtt_failures_total": "Failed connections and refused messages.",
}

Series = tuple[str, dict[str, str], float]  # Family, labels, value.


async def render(daemon: Daemon) -> Iterator[bytes]:
    families = {name: Family(f"vigild_{name}", meaning) for name, meaning in FAMILIES.items()}

    def write(series: Iterator[Series]) -> None:
        for family, labels, value in series:
            families[family].add(labels, value)

    write(_daemon_series(daemon))
    write(_collector_series(daemon))
    async for report in paced(daemon.situations.reports(resolved=True)):
        write(_situation_series(report))
    streams = daemon.active_streams()
    for start in range(0, len(streams) or 1, PIECE_STREAMS):
        async for stream in paced(streams[start : start + PIECE_STREAMS]):
            write(_stream_series(daemon, stream))
        async for family in paced(families.values()):
            family.write_piece()
    return chain(*map(Family.pieces, families.values()), process_pieces())


def _stream_series(daemon: Daemon, stream: Stream) -> Iterator[Series]:
    status, count = stream.detector.status(), stream.counts.get
    _, severity = stream.standing(status)
    own = {"stream": stream.name}
    yield "samples_total", own, stream.samples
    yield "new_categories_total", own, count("new_category", 0)
    for kind in KINDS:
        yield "alerts_total", dict(own, kind=kind), count(kind, 0)
    for level in SEVERITIES:
        yield "incidents_total", dict(own, severity=level), count(level, 0)
    collector = daemon.collectors.get(stream.name)
    for reason in TABLE_REASONS if collector else REASONS:
        drops = count(reason, 0) + (collector.drops[reason] if collector else 0)
        yield "dropped_samples_total", dict(own, reason=reason), drops
    yield "categories", own, status.categories
    yield "category", own, status.category or 0
    yield "score", own, status.score
    yield "warming_up", own, int(status.warming_up)
    yield "warmup_progress", own, status.progress
    yield "silenced", own, int(stream.silenced_until is not None)
    if stream.clock_offset:
        yield "clock_offset_seconds", own, stream.clock_offset
    yield "incident_open", own, int(severity is not None)
    yield "incident_severity", own, rank(severity) + 1 if severity else 0
    yield "state_info", dict(own, label=state_name(status)), 1
    if severity or status.score > 1:
        for feature in stream.detector.deviations()[:TOP_FEATURES]:
            yield "feature_deviation", dict(own, feature=feature.name), feature.score
    if stream.detector.diagnoser.labelled:  # For the rules of vigild explain.
        for name, value in stream.detector.diagnoser.latest().items():
            yield "feature_value", dict(own, feature=name), value
    if last := stream.last_alert:
        names = {"label": last.label or "unknown", "feature": last.feature or "none"}
        labels = dict(own, kind=last.kind, severity=last.severity, **names)
        yield "last_alert_timestamp_seconds", labels, last.raised
        if last.summary and (severity or time.time() - last.raised < LINGER):
            link = daemon.link(stream.name, last.incident)
            yield "last_alert_info", dict(own, summary=last.summary, link=link), 1


def _situation_series(report: Report) -> Iterator[Series]:
    own, ended = {"situation": str(report.situation)}, report.kind == "resolved"
    age = time.time() - report.time.timestamp()
    if ended and age > 2 * LINGER:
        return
    over = ended and (report.silenced or age > LINGER)
    yield "situation_severity", own, 0 if over else rank(report.severity) + 1
    yield "situation_streams", own, report.count
    words = {"cause": report.cause.name, "summary": report.summary, "runbook": report.runbook}
    yield "situation_info", dict(own, **words, link=report.link or ""), 1


def _collector_series(daemon: Daemon) -> Iterator[Series]:
    for name, health in daemon.collectors.items():
        labels = {"collector": name, "source": health.source}
        yield "collector_up", labels, int(health.up)
        yield "collector_empty", labels, int(health.empty)
        yield "collector_failures_total", labels, health.failures
        yield "collector_silence_seconds", labels, round(time.monotonic() - health.heard, 3)
        for target, problem in health.targets.items():
            yield "target_up", dict(labels, target=target), int(not problem)
        if health.barren and name not in daemon.streams:  # Counters exist at 0 before the first sample.
            yield from _stream_series(daemon, Stream(name, Detector(), Extras(), active=True))
        elif name not in daemon.streams:
            for reason in TABLE_REASONS:
                yield "dropped_samples_total", {"stream": name, "reason": reason}, health.drops[reason]


def _daemon_series(daemon: Daemon) -> Iterator[Series]:
    yield "score_threshold", {}, 1
    yield "streams", {}, len(daemon.active_streams())
    yield "situations_open", {}, len(daemon.situations.open)
    yield "streams_set_aside", {}, len(daemon.set_aside)
    yield "build_info", {"version": __version__, "node": daemon.settings.node}, 1
    yield "settings_ok", {}, int(not daemon.settings_problem)
    yield "state_writable", {}, int(not daemon.saver.problem)
    yield "save_failures_total", {}, daemon.saver.failures
    for name, followed in daemon.nodes.items():
        if followed.is_node:
            yield "node_up", {"followed": name}, int(not daemon.nodes.is_offline(name))
    for name in daemon.settings.notify:
        mailbox = daemon.situations.notifications(name)
        yield "notifications_oldest_age_seconds", {"to": name}, mailbox.oldest_age()
        for outcome, count in mailbox.counts.items():
            yield "notifications_total", {"to": name, "outcome": outcome}, count
    publishing = daemon.settings.mqtt is not None
    yield "outbox_alerts", {}, len(daemon.outbox) if publishing else 0
    yield "outbox_oldest_age_seconds", {}, daemon.outbox.oldest_age() if publishing else 0
    for name, queue in ("outbox", daemon.outbox), ("history", daemon.history):
        for action, alerts in queue.overflow.items():
            yield "overflow_total", {"queue": name, "action": action}, alerts
    if publishing:
        yield "mqtt_connected", {}, int(daemon.broker.connected)
        for cause in BROKER_CAUSES:
            yield "mqtt_problem", {"cause": cause}, int(daemon.broker.cause == cause)
            yield "mqtt_failures_total", {"cause": cause}, daemon.broker.failures[cause]
