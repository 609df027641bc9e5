"""The networks. They work on arrays alone."""
