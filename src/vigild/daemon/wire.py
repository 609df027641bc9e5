"""What passes over the control socket: one request, ended by closing, and its replies, as JSON Lines."""

from typing import Any

import msgspec

PART = 100  # States or streams in a part. The client formats them while the next are gathered.


class Request(msgspec.Struct):
    command: str
    arguments: dict[str, Any]


class Reply(msgspec.Struct):
    """A long answer comes in parts, and all but the last say `more`."""

    result: msgspec.Raw = msgspec.Raw(b"null")
    error: str | None = None
    more: bool = False
