"""The `[mqtt]` table."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec

from vigild.config.stream import Duration

PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}


class BrokerSettings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    url: str
    version: Literal["5", "3.1.1"] = "5"
    client_id: Annotated[str, msgspec.Meta(min_length=1, max_length=255)] | None = None
    timeout: Duration = Duration(10)
    username: str | None = None
    password_file: Path | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    home_assistant: bool = False
    home_assistant_prefix: Annotated[str, msgspec.Meta(pattern="^[^+#]+$")] = "homeassistant"

    def __post_init__(self) -> None:
        # No message repeats the URL, which may hold a password.
        if "@" in self.url:
            raise ValueError("url must not hold a user or a password: set username and password_file")
        try:
            valid = urlsplit(self.url).scheme in PORTS and self.host.encode("idna") and self.port
        except ValueError:
            valid = False
        if not valid:
            raise ValueError(
                'write url like "mqtt://broker:1883", or "ws://broker:8080/mqtt" for WebSockets; '
                '"mqtts://" and "wss://" use TLS'
            )
        if not self.tls and (self.ca_file or self.cert_file):
            raise ValueError('certificates need TLS: start url with "mqtts://" or "wss://"')
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        if self.password_file and not self.username:
            raise ValueError("password_file needs username")

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme in ("mqtts", "wss")

    @property
    def websocket_path(self) -> str | None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("ws", "wss"):
            return None
        return (parts.path or "/mqtt") + (parts.query and f"?{parts.query}")

    def identifier(self, node: str) -> str:
        return self.client_id or f"vigild-{node}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        parts = urlsplit(self.url)
        return parts.port or PORTS[parts.scheme]

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"


def check_own_broker(broker: BrokerSettings | None) -> None:
    """A source's own broker would be sent the systemd credential that is meant for the main one."""
    if broker and broker.username and not broker.password_file:
        raise ValueError("a stream's own broker needs password_file with username")
