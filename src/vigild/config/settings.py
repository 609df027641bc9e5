"""The settings file's tables, with their defaults."""

import os
import socket
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec

from vigild.config.broker import BrokerSettings
from vigild.config.nats import ClusterSettings
from vigild.config.paging import Dependency, NotifySettings, SeverityRule, SilenceSettings
from vigild.config.stream import Duration, StreamSettings

SYSTEM_STATE = Path("/var/lib/vigild")


def default_state_dir() -> Path:
    if folder := os.environ.get("STATE_DIRECTORY"):
        return Path(folder)
    if os.geteuid() == 0:
        return SYSTEM_STATE
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "vigild")


class HttpSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    listen: str = "127.0.0.1:9753"
    url: str | None = None

    def __post_init__(self) -> None:
        if self.url is not None and not self.url.startswith(("http://", "https://")):
            raise ValueError('write url like "https://vigild.example.org"')
        try:
            valid = self.host and self.port >= 0
        except ValueError:
            valid = False
        if not valid:
            raise ValueError('write listen like "127.0.0.1:9753", "[::1]:9753" or "0.0.0.0:9753"')

    @property
    def host(self) -> str:
        return urlsplit(f"//{self.listen}").hostname or ""

    @property
    def public_url(self) -> str:
        """Where a person finds the explorer."""
        everywhere = self.host in ("0.0.0.0", "::")
        own = f"{socket.gethostname()}:{self.port}" if everywhere else self.listen
        return (self.url or f"http://{own}").rstrip("/")

    @property
    def port(self) -> int:
        return int(str(urlsplit(f"//{self.listen}").port))


class Limits(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    streams: Annotated[int, msgspec.Meta(ge=1)] = 20_000
    outbox: Annotated[int, msgspec.Meta(ge=10)] = 10_000
    history: Annotated[int, msgspec.Meta(ge=10)] = 10_000
    expire_after: Duration = Duration(2 * 86_400)


class Settings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    node: Annotated[str, msgspec.Meta(min_length=1, max_length=255)] = msgspec.field(
        default_factory=socket.gethostname
    )
    state_dir: Path = msgspec.field(default_factory=default_state_dir)
    signatures_dir: Path | None = None
    http: HttpSettings = HttpSettings()
    mqtt: BrokerSettings | None = None
    cluster: ClusterSettings | None = None
    limits: Limits = Limits()
    depends: tuple[Dependency, ...] = ()
    severity: tuple[SeverityRule, ...] = ()
    silence: tuple[SilenceSettings, ...] = ()
    notify: dict[str, NotifySettings] = {}
    streams: dict[str, StreamSettings] = {}
