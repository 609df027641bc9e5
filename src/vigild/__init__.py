"""Streaming anomaly detection and state diagnosis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vigild.detection.detector import Detector

__all__ = ["Detector"]
__version__ = "0.4.1"


def __getattr__(name: str) -> Any:
    # Commands that only talk to the daemon start faster without numpy.
    if name in __all__:
        return getattr(import_module("vigild.detection.detector"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
