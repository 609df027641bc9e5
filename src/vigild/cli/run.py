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
    _import_structlog_alone()

    from vigild.daemon import service
    from vigild.daemon.settings import load_settings

    service.run(load_settings(config), reread=partial(load_settings, config))


def _import_structlog_alone() -> None:
    """It would load these if they are installed: 5 MiB that the daemon has no use for."""
    unwanted = {"rich", "greenlet"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unwanted))  # type: ignore[arg-type]
    import_module("structlog")
    for name in unwanted:
        del sys.modules[name]
