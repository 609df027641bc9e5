"""systemd's notification protocol. Without systemd, it does nothing."""

import math
import os
import socket
from contextlib import suppress


def notify(*lines: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
        with suppress(OSError), socket.socket(socket.AF_UNIX, kind) as channel:
            channel.sendto("\n".join(lines).encode(), f"\0{address[1:]}" if address[0] == "@" else address)


def watchdog_seconds() -> float:
    return float(os.environ.get("WATCHDOG_USEC") or math.inf) / 1e6
