"""The networks. They work on arrays alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vigild.art.art2 import ART2, ART2m
    from vigild.art.bidirectional import BidirectionalMemory
    from vigild.art.hamming import HammingNetwork
    from vigild.art.hopfield import HopfieldNetwork
    from vigild.art.kohonen import KohonenMap
    from vigild.art.logic import LogicNetwork
    from vigild.art.predictors.elman import Elman
    from vigild.art.predictors.jordan import Jordan
    from vigild.art.predictors.perceptron import Perceptron
    from vigild.art.predictors.radial import RadialBasis
    from vigild.art.predictors.time_delay import TimeDelay
    from vigild.art.sfam import SFAM, VotingSFAM

__all__ = [
    "ART2",
    "SFAM",
    "ART2m",
    "BidirectionalMemory",
    "Elman",
    "HammingNetwork",
    "HopfieldNetwork",
    "Jordan",
    "KohonenMap",
    "LogicNetwork",
    "Perceptron",
    "RadialBasis",
    "TimeDelay",
    "VotingSFAM",
]

_MODULES = {
    "ART2": "art2",
    "ART2m": "art2",
    "BidirectionalMemory": "bidirectional",
    "Elman": "predictors.elman",
    "HammingNetwork": "hamming",
    "HopfieldNetwork": "hopfield",
    "Jordan": "predictors.jordan",
    "KohonenMap": "kohonen",
    "LogicNetwork": "logic",
    "Perceptron": "predictors.perceptron",
    "RadialBasis": "predictors.radial",
    "SFAM": "sfam",
    "TimeDelay": "predictors.time_delay",
    "VotingSFAM": "sfam",
}


def __getattr__(name: str) -> Any:
    # The daemon loads only the networks that it uses.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
