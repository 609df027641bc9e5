"""Settings as the daemon reads them: with each source's own keys, and the signatures that they point to."""

from pathlib import Path
from typing import Any

from vigild.collectors.registry import find_source
from vigild.config.loading import SettingsError, load
from vigild.config.settings import Settings
from vigild.config.signatures import load_signatures
from vigild.errors import UserError


def load_settings(path: Path | None) -> Settings:
    return load(path, lambda source: find_source(source).settings)


def detector_options(settings: Settings) -> dict[str, dict[str, Any]]:
    """The Detector's keywords for each table of streams."""
    try:
        signatures = load_signatures([settings.signatures_dir] if settings.signatures_dir else [])
    except UserError as error:
        raise SettingsError(str(error)) from None
    return {
        name: {
            "warmup": table.warmup_length(),
            "sensitivity": table.sensitivity,
            "direction": table.direction,
            "least_change": table.least_changes(),
            "range": table.range,
            "ignore": table.ignore,
            "signatures": signatures,
        }
        for name, table in settings.streams.items()
    }
