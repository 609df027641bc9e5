"""Prometheus's text format, written by prometheus-client a piece at a time.

Its writer for that format imports an HTTP server and client, which take 2 MiB. The one for OpenMetrics
does not, and differs for gauges and counters only in its last line and in the names in its headers.
"""

import zlib
from collections.abc import Iterator

from prometheus_client.metrics_core import Metric
from prometheus_client.openmetrics.exposition import generate_latest
from prometheus_client.process_collector import PROCESS_COLLECTOR

HEADER_LINES = 2
LAST_LINE = b"# EOF\n"


class Family:
    """Pieces are held compressed: for 10,000 streams, the page takes 30 MiB, and its objects far more."""

    def __init__(self, name: str, meaning: str) -> None:
        kind = "counter" if name.endswith("_total") else "gauge"
        self._metric = Metric(name, meaning, kind)
        self._pieces: list[bytes] = []

    def add(self, labels: dict[str, str], value: float) -> None:
        self._metric.add_sample(self._metric.name, labels, value)

    def collect(self) -> list[Metric]:
        return [self._metric]

    def write_piece(self) -> None:
        """Turn the series that were added since the last piece into text."""
        if self._pieces and not self._metric.samples:
            return
        text = generate_latest(self).removesuffix(LAST_LINE)  # type: ignore[no-untyped-call]
        if self._pieces:
            text = text.split(b"\n", HEADER_LINES)[-1]
        self._pieces.append(zlib.compress(text, 1))
        self._metric.samples.clear()

    def pieces(self) -> Iterator[bytes]:
        return map(zlib.decompress, self._pieces)


def process_pieces() -> Iterator[bytes]:
    for metric in PROCESS_COLLECTOR.collect():
        for sample in metric.samples:
            family = Family(sample.name, metric.documentation)
            family.add(sample.labels, sample.value)
            family.write_piece()
            yield from family.pieces()
