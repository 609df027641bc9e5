"""From a device's interface tables (IF-MIB) to each port's features."""

from collections import Counter
from typing import Any, NamedTuple

from vigild.collectors.rates import Rates

IF = "1.3.6.1.2.1.2.2.1"
IFX = "1.3.6.1.2.1.31.1.1.1"
NAME, DESCRIPTION, STATUS, SPEED, CLEARED = f"{IFX}.1", f"{IF}.2", f"{IF}.8", f"{IFX}.15", f"{IFX}.19"
ALIAS = f"{IFX}.18"  # What an engineer has written about the port.
# Each counter's columns, the 64-bit one first.
COUNTERS = {
    "rx_bytes": (f"{IFX}.6", f"{IF}.10"),
    "tx_bytes": (f"{IFX}.10", f"{IF}.16"),
    "rx_packets": (f"{IFX}.7", f"{IF}.11"),
    "tx_packets": (f"{IFX}.11", f"{IF}.17"),
    "rx_multicasts": (f"{IFX}.8", f"{IFX}.2"),
    "rx_broadcasts": (f"{IFX}.9", f"{IFX}.3"),
    "rx_errors": (f"{IF}.14",),
    "tx_errors": (f"{IF}.20",),
    "rx_drops": (f"{IF}.13",),
    "tx_drops": (f"{IF}.19",),
}
TRAFFIC = [
    oid for feature, oids in COUNTERS.items() if feature.endswith(("bytes", "packets")) for oid in oids
]
WRAP = 2**32


class Column(NamedTuple):
    """Values by row, and the monotonic time at which they were read."""

    rows: dict[str, Any]
    time: float


Table = dict[str, Column]


def text_of(value: object) -> str:
    return value.decode(errors="replace").strip("\0 \t\r\n") if isinstance(value, bytes) else ""


def port_names(table: Table) -> dict[str, str]:
    """Names by row. Rows are renumbered by reboots, so one is added only to a name that is shared."""
    names = {}
    for row in table[DESCRIPTION].rows | table[NAME].rows:
        name = table[NAME].rows.get(row) or table[DESCRIPTION].rows.get(row)
        names[row] = text_of(name) or f"if{row}"
    uses = Counter(names.values())
    return {row: name if uses[name] == 1 else f"{name}#{row}" for row, name in names.items()}


class Ports:
    def __init__(self) -> None:
        self._rates: dict[tuple[object, ...], Rates] = {}

    def features(self, table: Table, names: dict[str, str]) -> dict[str, dict[str, float]]:
        """The features of the named rows, by name."""
        ports, kept = {}, {}
        for row, name in names.items():
            # A port that moved, or whose counters were cleared, starts again. So does one whose traffic
            # leaves or returns to zero: agents give zeros for counters that they have not fetched yet.
            zeros = [oid for oid in TRAFFIC if oid in table and table[oid].rows.get(row) == 0]
            key = (name, row, table[CLEARED].rows.get(row), *zeros)
            rates = kept[key] = self._rates.get(key) or Rates()
            ports[name] = _port(table, row, rates)
        self._rates = kept
        return ports


def _port(table: Table, row: str, rates: Rates) -> dict[str, float]:
    features = {}
    if isinstance(status := table[STATUS].rows.get(row), int):
        features["up"] = float(status == 1)
    if isinstance(speed := table[SPEED].rows.get(row), int):
        features["speed_mbps"] = float(speed)
    for feature, oids in COUNTERS.items():
        for oid in oids:
            if oid in table and isinstance(total := table[oid].rows.get(row), int):
                rate = rates.rate(oid, total, table[oid].time, WRAP if oid == oids[-1] else None)
                if rate is not None:
                    features[feature] = rate
                break
    return features
