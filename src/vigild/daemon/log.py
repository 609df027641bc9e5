"""The log: readable on a terminal, JSON Lines otherwise."""

import logging
import sys
import time
from typing import Any

import structlog

QUIET_SECONDS = 10

log: structlog.stdlib.BoundLogger = structlog.stdlib.get_logger("vigild")


def start_logging() -> None:
    renderers: list[Any] = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    stamp = structlog.processors.TimeStamper("iso")
    if sys.stderr.isatty():
        renderers = [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
        stamp = structlog.processors.TimeStamper("%H:%M:%S", utc=False)
    # Unlike print, a handler of the standard library survives a full disk, and libraries log there too.
    handler = logging.StreamHandler()
    formatter = structlog.stdlib.ProcessorFormatter
    handler.setFormatter(
        formatter(
            processors=[structlog.stdlib.add_log_level, stamp, formatter.remove_processors_meta, *renderers]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("vigild").setLevel(logging.INFO)
    logging.getLogger("mqtt").setLevel(logging.CRITICAL)  # Its failures are raised too, and logged once.
    logging.raiseExceptions = False
    logging._srcfile = None  # The documented way not to look up each line's caller, which we never print.
    structlog.configure(
        processors=[formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )


class Throttle:
    """Logs each kind of event at most once in `QUIET_SECONDS`, and says how many it left out."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[str, str], tuple[float, int]] = {}

    def log(self, level: int, event: str, kind: str = "", /, **fields: Any) -> None:
        now = time.monotonic()
        quiet_until, suppressed = self._kinds.get((event, kind), (now, 0))
        if now < quiet_until:
            self._kinds[event, kind] = (quiet_until, suppressed + 1)
            return
        self._kinds[event, kind] = (now + QUIET_SECONDS, 0)
        log.log(level, event, **fields, **({"suppressed": suppressed} if suppressed else {}))
