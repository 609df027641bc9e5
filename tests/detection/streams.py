"""Made-up streams, and short ways to ask what a Detector said of them."""

import numpy as np

from vigild import Detector

START = 1_700_000_000.0
DAY = 1440  # rows, at one a minute


def noise(rows, features=4, seed=0):
    """Level 50, standard deviation 1."""
    return np.random.default_rng(seed).normal(50, 1, (rows, features))


def minutes(rows, start=START):
    return start + 60.0 * np.arange(len(rows))


def watch(rows, detector=None, **settings):
    return (detector or Detector(500, **settings)).observe_many(rows, minutes(rows))


def raised(verdicts, start=0, stop=None):
    """The alerts in these rows, other than `resolved`."""
    stop = stop or len(verdicts.score)
    return [alert for row, alert in verdicts.alerts if start <= row < stop and alert.kind != "resolved"]


def kinds(verdicts, start=0, stop=None):
    return [alert.kind for alert in raised(verdicts, start, stop)]


def incidents(verdicts):
    return {alert.incident for alert in raised(verdicts)}
