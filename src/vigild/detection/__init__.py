"""From samples to verdicts and alerts, without sockets, files or clocks."""
