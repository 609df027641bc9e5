"""The commands that a daemon carries out, by their names in a request. Each takes the Daemon.

A long answer is yielded in parts, so that it is never held whole.
"""

from collections.abc import Callable
from typing import Any

from vigild.daemon.commands import labels, operate

COMMANDS: dict[str, Callable[..., Any]] = {
    "labels.label": labels.label,
    "labels.labels": labels.labels,
    "labels.samples": labels.samples,
    "labels.signature": labels.signature,
    "labels.states": labels.states,
    "labels.unlabel": labels.unlabel,
    "operate.relearn": operate.relearn,
    "operate.relearn_all": operate.relearn_all,
    "operate.retire": operate.retire,
    "operate.retire_all": operate.retire_all,
    "operate.save": operate.save,
    "operate.silence": operate.silence,
    "operate.silences": operate.silences,
    "operate.situations": operate.situations,
    "operate.status": operate.status,
}
