"""For the sources that ask: their targets, HTTP, and labelled series."""
