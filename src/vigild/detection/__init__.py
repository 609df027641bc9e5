"""From samples to verdicts and alerts, without sockets, files or clocks."""

from vigild import avx2

__path__[:0] = avx2.folders()
