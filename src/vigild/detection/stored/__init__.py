"""What a Detector saves, in today's format and in older ones."""
