"""The eight faults. Each runs inside the lab's hosts until it is cancelled, and then undoes itself."""

import asyncio
import socket
import subprocess
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from lab.traffic import BACKEND, CLOSED_PORT, STALLED_PORT, WATCHED, arrivals, datagram, session

USUAL_LOSS = 0.0002
MAX_INTENSITY = 4


@dataclass(frozen=True)
class Fault:
    """What each host does at an intensity, for how long, and how soon an alert is due."""

    signature: str
    parts: dict[str, Callable[[float], Awaitable[object]]]
    seconds: int = 30
    due: int = 10
    aftermath: int = 0


def set_loss(share: float) -> None:
    rules = f"""
        table inet lab
        flush table inet lab
        table inet lab {{
            chain input {{
                type filter hook input priority 0
                iif != lo numgen random mod 100000 < {round(share * 100000)} drop
            }}
        }}
    """
    subprocess.run(["nft", "-f", "-"], input=rules, text=True, check=True)


async def lose_packets(intensity: float) -> None:
    set_loss(0.08 * intensity)
    try:
        await asyncio.Future()
    finally:
        set_loss(USUAL_LOSS)


async def unplug(_: float) -> None:
    await asyncio.to_thread(subprocess.check_call, ["ip", "link", "set", "eth0", "down"])
    try:
        await asyncio.Future()
    finally:
        await asyncio.to_thread(subprocess.check_call, ["ip", "link", "set", "eth0", "up"])


async def download(intensity: float) -> None:
    await session(WATCHED, requests=10_000, pause=0.02, size=int(100_000 * intensity))


async def never_accept(_: float) -> None:
    with socket.create_server((WATCHED, STALLED_PORT), backlog=1):
        await asyncio.Future()


def flood(rate: float, action: Callable[[], Awaitable[None]]) -> Callable[[float], Awaitable[None]]:
    return lambda intensity: arrivals(rate * intensity, action)


FAULTS = {
    "packet_loss": Fault("packet loss", dict.fromkeys(("watched", "client", "backend"), lose_packets)),
    "link_down": Fault("link down", {"backend": unplug}),
    "bulk_transfer": Fault("bulk transfer", {"client": download}),
    "refused_connections": Fault(
        "refused connections", {"watched": flood(20, lambda: session(BACKEND, port=CLOSED_PORT))}
    ),
    "listen_overflow": Fault(
        "listen overflow",
        {"watched": never_accept, "client": flood(5, lambda: session(WATCHED, port=STALLED_PORT))},
    ),
    "udp_closed_ports": Fault(
        "UDP to closed ports", {"client": flood(50, lambda: datagram(WATCHED, CLOSED_PORT))}
    ),
    "connection_storm": Fault("connection storm", {"client": flood(100, lambda: session(WATCHED, size=200))}),
    # Once released, the leaked connections stay in TIME_WAIT for a minute.
    "socket_leak": Fault(
        "socket leak",
        {"watched": flood(1, lambda: session(BACKEND, pause=1e6))},
        seconds=75,
        due=60,
        aftermath=60,
    ),
}
