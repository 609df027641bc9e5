"""How to reach NATS, and the `[cluster]` table."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec

LOCAL = "nats://127.0.0.1:4222"


class ServerSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    url: str | tuple[str, ...] = LOCAL
    username: str | None = None
    password_file: Path | None = None
    ca_file: Path | None = None

    def __post_init__(self) -> None:
        # No message repeats a URL, which may hold a password.
        if any("@" in url for url in self.urls):
            raise ValueError("url must not hold a user or a password: set username and password_file")
        if not self.urls or not all(map(_is_valid, self.urls)):
            raise ValueError('write url like "nats://server:4222", or as a list of those; "tls://" uses TLS')
        if len({urlsplit(url).scheme for url in self.urls}) > 1:
            raise ValueError('start every url with "tls://", or none')
        if self.ca_file and not self.tls:
            raise ValueError('ca_file needs TLS: start url with "tls://"')
        if self.password_file and not self.username:
            raise ValueError("password_file needs username")

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url,) if isinstance(self.url, str) else self.url

    @property
    def tls(self) -> bool:
        return urlsplit(self.urls[0]).scheme == "tls"


class ClusterSettings(ServerSettings, kw_only=True, frozen=True):
    partitions: Annotated[int, msgspec.Meta(ge=1, le=4096)] = 16


def _is_valid(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("nats", "tls") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
