"""Links, protocols and sockets: the features that belong to one network namespace."""

from collections.abc import Iterable
from pathlib import Path

from vigild.collectors.host import procfs
from vigild.collectors.host.files import Files
from vigild.collectors.rates import Rates

LINK_COUNTERS = (
    "net_rx_bytes",
    "net_tx_bytes",
    "net_rx_packets",
    "net_tx_packets",
    "net_errors",
    "net_drops",
)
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
VERSION_6 = [
    name
    for section in PROTOCOL_COUNTERS.values()
    for names in section.values()
    for name in names
    if "6" in name
]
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

    def __init__(self, proc: Files, sys: Files) -> None:
        self._proc, self._sys = proc, sys
        self._interfaces: set[str] = set()
        self._links: dict[str, Rates] = {}
        self._used: set[str] = set()

    def sample(self, time: float) -> dict[str, float]:
        lines = procfs.interfaces(self._proc.read("net/dev"))
        if lines.keys() != self._interfaces:
            self._interfaces = set(lines)
            self._links = {name: self._links.get(name) or Rates() for name in self._choose(lines)}
            self._used &= self._links.keys()
            self._sys.close()
        sums: dict[str, float] = {"links_down": 0}
        for name, rates in self._links.items():
            totals = procfs.link(lines[name])
            for feature, rate in rates.update(totals, time).items():
                sums[feature] = sums.get(feature, 0) + rate
            # A port that was never plugged in is no failure.
            if totals["net_rx_packets"]:
                self._used.add(name)
            if name in self._used:
                state = self._sys.read(f"class/net/{name}/operstate")
                sums["links_down"] += state not in ("up\n", "unknown\n", "")
        return sums

    def _choose(self, names: Iterable[str]) -> list[str]:
        def has(name: str, entry: str) -> bool:
            return Path(self._sys.folder, "class/net", name, entry).exists()

        # Inside a container there is no hardware, and the links are those that it started with.
        return (
            [name for name in names if has(name, "device")]
            or [name for name in names if name in self._links]
            or [
                name for name in names if name != "lo" and not has(name, "bridge") and not has(name, "master")
            ]
        )


class Protocols:
    def __init__(self, proc: Files) -> None:
        self._proc = proc
        self._rates = Rates()

    def sample(self, time: float) -> dict[str, float]:
        read = self._proc.read
        tables = read("net/snmp") + read("net/netstat")
        sections = {section: procfs.table(tables, section) for section in PROTOCOL_COUNTERS}
        version_6 = procfs.values(read("net/snmp6"), VERSION_6)
        totals: dict[str, float] = {}
        for section, features in PROTOCOL_COUNTERS.items():
            totals |= procfs.totals(sections[section] | version_6, features)
        sockets = procfs.sockstat(read("net/sockstat") + read("net/sockstat6"))
        return self._rates.update(totals, time) | procfs.totals(sockets | sections["Tcp"], COUNTS)
