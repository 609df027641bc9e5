"""The networks. They work on arrays alone."""

from vigild.art.art2 import ART2, ART2m

__all__ = ["ART2", "ART2m"]
