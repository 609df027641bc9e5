"""`vigild run`."""

import os
import signal
import sys
from functools import partial
from importlib import import_module
from pathlib import Path


def run(*, config: Path | None = None) -> None:
    """Watch the configured streams, or this host, until stopped.

    Parameters
    ----------
    config
        The settings file. Default: /etc/vigild/vigild.toml, if it exists.
    """
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A reload during the start must not end the process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Read when numpy loads; more threads only spin.
    _import_structlog_without_rich()

    from vigild.daemon import service
    from vigild.daemon.settings import load_settings

    service.run(load_settings(config), reread=partial(load_settings, config))


def _import_structlog_without_rich() -> None:
    """It would load 4 MiB for tracebacks that the daemon prints plainly."""
    if "rich" not in sys.modules:
        sys.modules["rich"] = None  # type: ignore[assignment]
        import_module("structlog")
        del sys.modules["rich"]
