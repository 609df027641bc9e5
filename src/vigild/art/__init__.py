"""The networks. They work on arrays alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vigild import avx2

if TYPE_CHECKING:
    from vigild.art.art2 import ART2, ART2m
    from vigild.art.hamming import HammingNetwork
    from vigild.art.kohonen import KohonenMap
    from vigild.art.logic import LogicNetwork
    from vigild.art.sfam import SFAM, VotingSFAM

__path__[:0] = avx2.folders()
__all__ = ["ART2", "SFAM", "ART2m", "HammingNetwork", "KohonenMap", "LogicNetwork", "VotingSFAM"]

_MODULES = {
    "ART2": "art2",
    "ART2m": "art2",
    "HammingNetwork": "hamming",
    "KohonenMap": "kohonen",
    "LogicNetwork": "logic",
    "SFAM": "sfam",
    "VotingSFAM": "sfam",
}


def __getattr__(name: str) -> Any:
    # The daemon loads only the networks that it uses.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
