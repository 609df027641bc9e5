"""Watchers for what no single sample shows: things that stop."""
