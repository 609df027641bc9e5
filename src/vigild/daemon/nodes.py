"""The streams of other daemons, as they have published them. Nothing here is sent back to them.

A node is listed as `TABLE/NODE`, and its streams below that. Its going offline is an incident of its own.
"""

import time
from collections.abc import Callable, Collection, Iterator
from typing import Annotated

import msgspec

from vigild.collectors.protocol import LATEST_TIME, MAX_NAME, News
from vigild.daemon.alerts import AlertQueue
from vigild.daemon.dispatch import Dispatch
from vigild.daemon.maintenance import Maintenance, silenced_summary
from vigild.daemon.message import Message, decode, resolution, worse
from vigild.daemon.place import Place, device_of
from vigild.daemon.records import Records
from vigild.daemon.stream import table_of
from vigild.detection.results import Alert, AlertKind, Severity

GRACE = 10  # Seconds in which a node may restart.
SETTLING = 2  # Seconds for a stream's alerts and its state to come to agree.
REPEATS = 50  # Alerts among which a redelivery is looked for.
LARGEST_ID = 2**63 - 1
Id = Annotated[int, msgspec.Meta(ge=1, le=LARGEST_ID)]


class State(msgspec.Struct, gc=False):
    """What is used of a state message."""

    state: str = "unknown"
    score: float = 0
    incident: Id | None = None
    severity: Severity | None = None
    silenced: bool = False


class Followed(msgspec.Struct, gc=False):
    """A node, or a stream of one. `state` is what it says, and `open` the incident that we have told of."""

    node: str
    is_node: bool
    state: State = msgspec.field(default_factory=State)
    changed: float = 0
    open: int | None = None
    retired: bool = False  # An offline node, whose retained messages are ignored until it is back.


class FullError(ValueError):
    pass


class Nodes:
    def __init__(
        self,
        kept: Records[Followed],
        dispatch: Dispatch,
        history: AlertQueue,
        maintenance: Maintenance,
        limit: Callable[[], int],
    ) -> None:
        self._kept, self._dispatch, self._history = kept, dispatch, history
        self._maintenance, self._limit = maintenance, limit

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._kept and not self._kept[name].retired

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self.items())

    def items(self) -> Iterator[tuple[str, Followed]]:
        return ((name, each) for name, each in self._kept.items() if not each.retired)

    def is_offline(self, name: str) -> bool:
        node = self._kept.get(f"{table_of(name)}/{self._kept[name].node}")
        return node is not None and node.state.state == "offline"

    def take(self, table: str, news: News) -> None:
        """Raises ValueError for a message that is none of vigild's, or one stream too many."""
        node = f"{table}/{news.node}"
        name = f"{node}/{news.stream}" if news.stream else node
        if not news.payload:  # A retained message was cleared.
            self._drop(name, "Its node no longer watches it.")
        elif news.leaf == "status":
            self._take_status(name, news)
        elif node in self._kept and self._kept[node].retired:
            return
        elif news.leaf == "state":
            state = msgspec.json.decode(news.payload, type=State)
            self._set(name, self._find(name, news), state)
        else:
            self._take_alert(name, news, decode(news.payload))

    def _find(self, name: str, news: News) -> Followed:
        if name not in self._kept:
            if len(name) > 2 * MAX_NAME:
                raise ValueError("the name is too long")
            if len(self._kept) >= self._limit():
                raise FullError(f"limits.streams is {self._limit()}")
            self._kept[name] = Followed(news.node, is_node=not news.stream)
        return self._kept[name]

    def _set(self, name: str, followed: Followed, state: State) -> None:
        before, followed.state = followed.state, state
        if state.incident != before.incident:  # Scores change all the time, and are not worth a commit.
            followed.changed = time.time()
            self._kept[name] = followed

    def _take_status(self, name: str, news: News) -> None:
        if news.payload not in (b"online", b"offline"):
            raise ValueError("a status is online or offline")
        node = self._find(name, news)
        if news.payload == b"online":
            node.retired = False
            self._set(name, node, State("online"))
            self._close(name, "The node is back online.")
        elif node.state.state != "offline":  # The time is an id that no earlier outage had.
            self._set(name, node, State("offline", incident=int(time.time()), severity="critical"))

    def _take_alert(self, name: str, news: News, alert: Message) -> None:
        if not 0 <= alert.incident <= LARGEST_ID or not 0 <= alert.time.timestamp() < LATEST_TIME:
            raise ValueError("the alert's incident or time is not valid")
        if any(earlier.id == alert.id for earlier in self._history.of(name, last=REPEATS)):
            return
        followed = self._find(name, news)
        state = followed.state
        if alert.in_open_incident:
            so_far = state.severity if state.incident == alert.incident else None
            severity = worse(alert.severity, so_far or "info")
            self._set(
                name, followed, msgspec.structs.replace(state, incident=alert.incident, severity=severity)
            )
        elif alert.incident == state.incident:
            self._set(name, followed, msgspec.structs.replace(state, incident=None, severity=None))
        stale = alert.kind == "resolved" and alert.incident != followed.open
        if not stale and not self._maintenance.covering(name)[0]:
            if alert.in_open_incident and alert.incident != followed.open:
                self._close(name, "Its node has opened a later incident.")
            self._send(name, alert, _place_here(name, news, alert.place))

    def review(self, name: str, tables: Collection[str]) -> None:
        """Make the incident that we have told of agree with what the node says, and with our silences."""
        if (followed := self._kept.get(name)) is None:
            return None
        if table_of(name) not in tables:
            return self._drop(name, "The stream is no longer in the settings.")
        incident, (silenced, reason) = followed.state.incident, self._maintenance.covering(name)
        if silenced or followed.retired:
            return self._close(name, silenced_summary(reason), silenced=True)
        if incident == followed.open or time.time() - followed.changed < (
            GRACE if followed.is_node else SETTLING
        ):
            return None
        self._close(name, "Its node no longer reports the incident.")
        if incident:
            self._announce(name, followed, incident)
        return None

    def _announce(self, name: str, followed: Followed, incident: int) -> None:
        kind: AlertKind = "unexpected"
        summary = (
            f"Incident {incident} is open on {followed.node}, where the state is {followed.state.state}."
        )
        place = Place(table_of(name), device_of(name))
        if followed.is_node:
            kind, summary = "no_data", "The node has gone offline."
            place = Place(table_of(name), name, silent_for=time.time() - followed.changed, silent=name)
        alert = Alert(kind, incident, time.time(), None, followed.state.severity or "warning", None, summary)
        self._send(name, Message.of(alert, followed.node, name), place)

    def retire(self, name: str) -> None:
        """Forget a stream, or a node with all its streams, until they publish again."""
        if (followed := self._kept.get(name)) is None:
            return
        for below in [key for key in self._kept if key.startswith(f"{name}/")] if followed.is_node else ():
            self._drop(below, "Its node was retired.")
        self._drop(name, "It was retired.")
        if followed.is_node and followed.state.state == "offline":
            self._kept[name] = Followed(followed.node, True, State("offline"), retired=True)

    def _drop(self, name: str, summary: str) -> None:
        if name in self._kept:
            self._close(name, summary)
            del self._kept[name]

    def _close(self, name: str, summary: str, *, silenced: bool = False) -> None:
        if incident := self._kept[name].open:
            ending = Message.of(resolution(incident, summary), self._kept[name].node, name)
            self._send(name, ending, Place(table_of(name), name, silenced=silenced))

    def _send(self, name: str, alert: Message, place: Place) -> None:
        followed = self._kept[name]
        if alert.incident:
            followed.open = alert.incident if alert.in_open_incident else None
            self._kept[name] = followed
        # Its node has published it already, and two daemons that follow each other would echo it for ever.
        self._dispatch.send([msgspec.structs.replace(alert, stream=name)], place, publish=False)


def _place_here(name: str, news: News, theirs: Place | None) -> Place:
    """Tables of one name count as one table, whichever nodes they are on."""
    theirs = theirs or Place(table_of(news.stream), device_of(news.stream))
    node = f"{table_of(name)}/{news.node}"
    silent = theirs.silent and f"{node}/{theirs.silent}"
    return msgspec.structs.replace(theirs, device=f"{node}/{theirs.device}", silent=silent)
