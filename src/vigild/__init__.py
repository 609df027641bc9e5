"""Streaming anomaly detection and state diagnosis."""
