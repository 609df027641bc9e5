"""From the bytes of a message or a line to samples."""
