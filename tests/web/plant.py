"""Samples of a made-up pump, whose faults no sound detector could miss."""

import time

import numpy as np

from tests.daemons import PIPED

DEVICES = PIPED + 'by = ["device"]\n'
FLOW, HEAT = 0, 1


def calm(rows, seed=0):
    """Flow and heat."""
    return np.random.default_rng(seed).uniform([59, 19], [61, 21], (rows, 2))


def samples(values, start=None, **fields):
    """A second apart, and ending now unless they have a `start`."""
    start = start or int(time.time()) - len(values)
    rows = enumerate(values.tolist())
    return [{"time": start + row, "flow": flow, "heat": heat, **fields} for row, (flow, heat) in rows]
