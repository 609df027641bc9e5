"""Links, protocols and sockets: the features that belong to one network namespace."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import psutil

from vigild.collectors.host import procfs
from vigild.collectors.host.files import read
from vigild.collectors.rates import Rates

LINK_COUNTERS = {
    "net_rx_bytes": ("bytes_recv",),
    "net_tx_bytes": ("bytes_sent",),
    "net_rx_packets": ("packets_recv",),
    "net_tx_packets": ("packets_sent",),
    "net_errors": ("errin", "errout"),
    "net_drops": ("dropin", "dropout"),
}
# By section of net/snmp or net/netstat. Names with a 6 are in net/snmp6; TCP's counters cover both versions.
PROTOCOL_COUNTERS: dict[str, dict[str, tuple[str, ...]]] = {
    "Tcp": {
        "tcp_active_opens": ("ActiveOpens",),
        "tcp_passive_opens": ("PassiveOpens",),
        "tcp_failed_connects": ("AttemptFails",),
        "tcp_resets_sent": ("OutRsts",),
        "tcp_connection_resets": ("EstabResets",),
        "tcp_retransmits": ("RetransSegs",),
        "tcp_errors": ("InErrs",),
    },
    "TcpExt": {"tcp_listen_overflows": ("ListenOverflows",)},
    "Udp": {
        "udp_rx_datagrams": ("InDatagrams", "Udp6InDatagrams"),
        "udp_tx_datagrams": ("OutDatagrams", "Udp6OutDatagrams"),
        "udp_no_port": ("NoPorts", "Udp6NoPorts"),
        "udp_errors": ("InErrors", "SndbufErrors", "Udp6InErrors", "Udp6SndbufErrors"),
    },
    "Icmp": {
        "icmp_rx_errors": ("InDestUnreachs", "InTimeExcds", "Icmp6InDestUnreachs", "Icmp6InTimeExcds"),
        "icmp_tx_errors": ("OutDestUnreachs", "OutTimeExcds", "Icmp6OutDestUnreachs", "Icmp6OutTimeExcds"),
    },
}
COUNTS = {
    "sockets": ("sockets:used",),
    "tcp_sockets": ("TCP:inuse", "TCP6:inuse"),
    "tcp_established": ("CurrEstab",),
    "tcp_time_wait": ("TCP:tw",),
    "udp_sockets": ("UDP:inuse", "UDP6:inuse"),
}
NETWORK_FEATURES = (
    *LINK_COUNTERS,
    "links_down",
    *(feature for section in PROTOCOL_COUNTERS.values() for feature in section),
    *COUNTS,
)


class Links:
    """The interfaces that lead out of this host, summed.

    Bridges, tunnels and containers' veths would count the same packets again, and they come and go.
    """

    def __init__(self, sys: str) -> None:
        self._folder = f"{sys}/class/net"
        self._interfaces: set[str] = set()
        self._links: dict[str, Rates] = {}
        self._used: set[str] = set()

    def sample(self, time: float) -> dict[str, float]:
        counters = psutil.net_io_counters(pernic=True, nowrap=False)
        if counters.keys() != self._interfaces:
            self._interfaces = set(counters)
            self._links = {name: self._links.get(name) or Rates() for name in self._choose(counters)}
            self._used &= self._links.keys()
        sums: Counter[str] = Counter()
        for name, rates in self._links.items():
            link = counters[name]
            totals = {
                feature: sum(getattr(link, field) for field in fields)
                for feature, fields in LINK_COUNTERS.items()
            }
            sums.update(rates.update(totals, time))
            if link.packets_recv:
                self._used.add(name)
        # A port that was never plugged in is no failure.
        states = [read(f"{self._folder}/{name}/operstate").strip() for name in self._used]
        return {**sums, "links_down": sum(state not in ("up", "unknown", "") for state in states)}

    def _choose(self, names: Iterable[str]) -> list[str]:
        def has(name: str, entry: str) -> bool:
            return Path(self._folder, name, entry).exists()

        # Inside a container there is no hardware, and the links are those that it started with.
        return (
            [name for name in names if has(name, "device")]
            or [name for name in names if name in self._links]
            or [
                name for name in names if name != "lo" and not has(name, "bridge") and not has(name, "master")
            ]
        )


class Protocols:
    def __init__(self, proc: str) -> None:
        self._folder = f"{proc}/net"
        self._rates = Rates()

    def sample(self, time: float) -> dict[str, float]:
        tables = self._read("snmp") + self._read("netstat")
        sections = {section: procfs.table(tables, section) for section in PROTOCOL_COUNTERS}
        version6 = procfs.pairs(self._read("snmp6"))
        totals: dict[str, float] = {}
        for section, features in PROTOCOL_COUNTERS.items():
            totals |= procfs.totals(sections[section] | version6, features)
        sockets = procfs.sockstat(self._read("sockstat") + self._read("sockstat6"))
        return self._rates.update(totals, time) | procfs.totals(sockets | sections["Tcp"], COUNTS)

    def _read(self, name: str) -> str:
        return read(f"{self._folder}/{name}")
