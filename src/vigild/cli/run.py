"""`vigild run`."""

import os
import signal
from functools import partial
from pathlib import Path

from vigild.cli.imports import defer_imports, import_without


def run(*, config: Path | None = None) -> None:
    """Watch the configured streams, or this host, until stopped.

    Parameters
    ----------
    config
        The settings file. Default: /etc/vigild/vigild.toml, if it exists.
    """
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A reload during the start must not end the process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Read when numpy loads; more threads only spin.
    defer_imports()
    import_without("structlog", "rich", "greenlet")
    import_without("msgspec", "typing_extensions")

    from vigild.daemon import service
    from vigild.daemon.settings import load_settings

    service.run(load_settings(config), reread=partial(load_settings, config))
