"""The views of a running daemon."""

import heapq
import time
from collections import Counter

import msgspec

from vigild.daemon.core import Daemon
from vigild.daemon.evidence.curves import Curve, curves
from vigild.daemon.message import rank
from vigild.daemon.nodes import Followed
from vigild.daemon.stream import Stream
from vigild.daemon.tasks import paced
from vigild.daemon.web.fleet import MAX_CASES, Case, Fleet, Line
from vigild.daemon.web.incidents import Incident, Incidents
from vigild.daemon.web.views import Condition, StreamView
from vigild.detection.detector import Detector

MAX_INCIDENTS = 100
MAX_ALERTS = 1000
CASE_ALERTS = 50  # How far a stream's history is searched for an incident in the fleet's view.
RECENT_ALERTS = 200
RECENT_CASES = 20
STOPPED_SECONDS = 30
STOPPED_PAUSES = 5


def condition_of(daemon: Daemon, stream: Stream) -> Condition:
    if not stream.active:
        return "unwatched"
    if stream.silenced_until:
        return "silenced"
    if stream.warmup_step is None:
        return stream.severity or "calm"
    # A warm-up raises no `no_data`, so only this tells that it will never end.
    collector, idle = daemon.collectors.get(stream.table), time.monotonic() - stream.seen
    overdue = idle > STOPPED_SECONDS and idle > STOPPED_PAUSES * _pause(stream)
    return "stopped" if overdue or (collector and collector.finished) else "learning"


def _pause(stream: Stream) -> float:
    """Samples may come in bursts."""
    return max(stream.spacing, stream.witness.recent.longest_pause())


def _followed_condition(daemon: Daemon, name: str, followed: Followed) -> Condition:
    state = followed.state
    if state.silenced or daemon.maintenance.covering(name)[0]:
        return "silenced"
    if state.incident:
        return state.severity or "warning"
    return (
        "offline" if daemon.nodes.is_offline(name) else "learning" if state.state == "warming up" else "calm"
    )


async def lines(daemon: Daemon) -> list[Line]:
    followed = [
        Line(name, _followed_condition(daemon, name, each))
        async for name, each in paced(daemon.nodes.items())
    ]
    return (
        [Line(name, "set aside") for name in daemon.set_aside]
        + followed
        + [
            Line(stream.name, condition_of(daemon, stream), stream.detector.status().label)
            async for stream in paced(daemon.streams.values())
        ]
    )


async def _incidents(daemon: Daemon, name: str) -> list[Incident]:
    incidents = Incidents(MAX_INCIDENTS)
    async for message in paced(daemon.history.of(name, last=MAX_ALERTS)):
        incidents.add_messages([message])
    return incidents.newest_first()


async def followed_view(daemon: Daemon, name: str) -> StreamView | None:
    """Of another daemon's stream, only the alerts are known here."""
    incidents = await _incidents(daemon, name)
    if not (followed := dict(daemon.nodes.items()).get(name)):
        return None
    view = StreamView.of(name, Detector(), [], incidents)
    until, view.silence_reason = daemon.maintenance.covering(name)
    view.status = msgspec.structs.replace(
        view.status, warming_up=False, incident=followed.open, silenced_until=until
    )
    view.node, view.condition = followed.node, _followed_condition(daemon, name, followed)
    return view


async def stream_view(daemon: Daemon, stream: Stream) -> StreamView:
    incidents = await _incidents(daemon, stream.name)
    tracks = stream.timeline.tracks(time.time())
    view = StreamView.of(stream.name, stream.detector, tracks, incidents)
    view.status = msgspec.structs.replace(
        view.status, incident=stream.incident, silenced_until=stream.silenced_until
    )
    view.states = stream.with_true_times(view.states)
    view.condition, view.idle = condition_of(daemon, stream), time.monotonic() - stream.seen
    view.silence_reason = daemon.maintenance.covering(stream.name)[1]
    return view


def evidence(daemon: Daemon, stream: Stream, incident: int) -> list[Curve]:
    current = stream.witness.open
    if current and current.incident == incident:
        return curves(current)
    return curves(daemon.saver.evidence.get(stream.name, incident))


async def fleet(daemon: Daemon) -> Fleet:
    """The open incidents, and after them the latest that have resolved."""
    incidents = daemon.situations.grouping.open_incidents()
    gravest = heapq.nlargest(MAX_CASES, incidents, key=lambda each: (rank(each.severity), each.score))
    resolved = [alert for alert in daemon.history.latest(RECENT_ALERTS) if alert.kind == "resolved"]
    wanted = [(each.stream, each.incident, True) for each in gravest]
    wanted += [(alert.stream, alert.incident, False) for alert in resolved[:RECENT_CASES]]
    cases = [case async for each in paced(wanted) if (case := _case(daemon, *each))]
    return Fleet.of(Counter(each.severity for each in incidents), cases, daemon.situations.reports())


def _case(daemon: Daemon, name: str, number: int, is_open: bool) -> Case | None:
    incidents = Incidents(1)
    incidents.add_messages(m for m in daemon.history.of(name, last=CASE_ALERTS) if m.incident == number)
    if not (incident := incidents.by_id.get(number)):
        return None
    labels = daemon.streams[name].detector.diagnoser.labels() if name in daemon.streams else []
    incident.title = next((use.name for use in labels if number in use.incidents), incident.title)
    return Case.of(name, incident, is_open=is_open)
