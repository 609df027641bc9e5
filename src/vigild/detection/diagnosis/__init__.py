"""Names for states: from labels, from signatures, and as readable rules."""
