"""`vigild replay`: run recorded samples through the Detector."""

from vigild.cli.replay.command import replay

__all__ = ["replay"]
