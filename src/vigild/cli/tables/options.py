"""What the user can say about a table, where the file itself does not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TableOptions:
    time_column: str | None = None
    time_format: str | None = None
    label_column: str | None = None
    stream_column: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    ignore: tuple[str, ...] = ()
    gauges: tuple[str, ...] = ()
