"""What a source of samples looks like to the daemon."""

from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import msgspec

from vigild.config.broker import BrokerSettings
from vigild.config.stream import StreamSettings

MAX_FEATURES = 1000
MAX_NAME = 500
LATEST_TIME = 2.0**33
REASONS = (
    "malformed",
    "too_large",
    "too_deep",
    "not_finite",
    "bad_time",
    "repeated",
    "too_many_features",
    "overload",
    "unread",
)


class Origin(msgspec.Struct, frozen=True, gc=False):
    """The device that a stream is part of, as the start of the stream's name, and what alerts say of it."""

    device: str | None = None
    tags: dict[str, str] = {}


class Sample(msgspec.Struct, gc=False):
    """Finite numbers by name, at a time in Unix seconds. A missing feature is left out.

    A sample from the `past` is learned from, but raises no alert.
    """

    stream: str
    time: float
    values: dict[str, float]
    origin: Origin | None = None
    past: bool = False


class News(NamedTuple):
    """A message of another daemon. `leaf` ends its topic, and `stream` is empty for the node's status."""

    node: str
    stream: str
    leaf: str
    payload: bytes


class Context(Protocol):
    """A collector's view of whoever runs it."""

    @property
    def name(self) -> str:
        """The settings table's name. Streams are called `name`, or `name/...` if discovered."""

    @property
    def node(self) -> str:
        """This daemon's name."""

    @property
    def broker(self) -> BrokerSettings | None:
        """The `[mqtt]` table."""

    @property
    def bookmark(self) -> dict[str, Any] | None:
        """Where the table's input has got to. The collector keeps it up to date before each sample.

        It is saved whenever a stream is, and outlives restarts. It is None in a trial such as `vigild check`,
        which must take no input away from the daemon.
        """

    def dropped(self, reason: str, detail: str, stream: str | None = None, count: int = 1) -> None:
        """Count refused input under one of `REASONS`, and log it at a bounded rate."""

    def ignored(self, stream: str, feature: str, why: str) -> None:
        """Say that a field is not learned from, for `vigild check`."""

    def alive(self) -> None:
        """Say that the source is reachable, although it may have no sample yet."""

    def behind(self, seconds: float) -> None:
        """Say how old the oldest waiting input may be, or 0 if none waits, lest a stream seem silent."""

    def gone(self, stream: str) -> None:
        """Say that a sender has announced its end, which raises `no_data` for its stream and those below."""

    def targets(self, problems: Mapping[str, str | None], *, complete: bool) -> None:
        """Name the table's targets, each with what ails it. If these are all, the streams of others go."""

    def relay(self, news: News) -> None:
        """Pass on what another daemon has published."""

    def recall(self, stream: str) -> dict[str, str] | None:
        """The notes kept with a stream, or None if there is no such stream, live or saved."""

    def remember(self, stream: str, notes: dict[str, str]) -> None:
        """Replace the notes, which are saved with what the stream has learned."""


@dataclass(frozen=True)
class Source[SettingsT: StreamSettings]:
    """A kind of collector.

    `collect` raises on failure, and is then called again after a pause. It returns only if its input has
    ended for good.
    """

    settings: type[SettingsT]
    collect: Callable[[SettingsT, Context], AsyncGenerator[Sample]]
