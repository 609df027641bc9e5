"""A network lab and a simulated host, to measure vigild against faults whose truth is known."""
