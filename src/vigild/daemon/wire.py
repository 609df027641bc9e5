"""What passes over the control socket: one request and one reply, as JSON, each ended by closing."""

from typing import Any

import msgspec


class Request(msgspec.Struct):
    command: str
    arguments: dict[str, Any]


class Reply(msgspec.Struct):
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: str | None = None
