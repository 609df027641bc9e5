"""Format 4, field by field. Each class is one named part, and `tables` declares the columns of the arrays.

A change to either needs a new version, and a migration from this one.
"""

from typing import Any, Literal

import msgspec

from vigild.detection.results import LabelKind, Severity

VERSION = 4
CLIP_PART = "diagnosis/clip/"
Array = Any  # of numpy, which `packing` turns into bytes


class Table(msgspec.Struct):
    fields: str  # with spaces between
    exact: bytes  # doubles: each field's for all features, and then the next one's
    others: bytes  # the same in single precision


class Head(msgspec.Struct):
    names: list[str]
    columns: list[str]  # what the positions of a sequence mean
    silenced_until: float


class Judge(msgspec.Struct):
    warm: bool
    silent: bool  # `no_data` has been raised, and no sample has come since
    upset: int  # the slot of the category that the latest news brought
    upset_at: int  # and the stream's samples then
    absent_until: float  # activity is missing up to this time
    noticed_at: float  # the latest `now_routine`


class Clock(msgspec.Struct):
    samples: int
    late: int
    time: float
    elapsed: float
    pause: float
    spacing: float
    longest: float


class Readings(msgspec.Struct):
    table: Table


class Expectation(msgspec.Struct):
    turn: int
    table: Table
    delayed: Array
    weights: Array


class Rhythm(msgspec.Struct):
    hour: int
    table: Table
    history: Array


class Scales(msgspec.Struct):
    least_age: int
    burstiness: float
    table: Table
    tops: Table
    bottoms: Table


class Blocks(msgspec.Struct):
    peaks: Array


class Bands(msgspec.Struct):
    ups: Table
    downs: Table
    records: Array


class Surprises(msgspec.Struct):
    mean: float
    score: float
    table: Table
    errors: Table


class Symptoms(msgspec.Struct):
    table: Table


class Sensors(msgspec.Struct):
    failing: int
    newest: int
    table: Table


class Cycles(msgspec.Struct):
    stopped: int
    table: Table


class Creeps(msgspec.Struct):
    creeping: int
    table: Table


class Habits(msgspec.Struct):
    spells: Array


class Tree(msgspec.Struct):
    parents: Array
    sealed: Array
    boxes: Array


class States(msgspec.Struct):
    next_id: int
    slot: int
    home: int
    visited: int
    misses: int
    table: Array
    typical: Array


class Incident(msgspec.Struct):
    id: int
    opened: float
    ended: float = 0.0  # its latest troubled sample
    alerted: int = 0  # the stream's samples at its latest alert
    hold: float = 0.0  # seconds of calm that it waits for
    severity: Severity = "info"
    sizes: dict[str, float] = {}  # the offsets that it has told of
    said: list[tuple[str, str]] = []


class Incidents(msgspec.Struct):
    next_id: int
    waiting: bool
    open: Incident | None


class Label(msgspec.Struct):
    name: str
    kind: LabelKind
    note: str = ""
    last_seen: float | None = None
    seen_before: float | None = None  # the visit before that one


class Word(msgspec.Struct):
    """An operator's giving of a label to an incident or a category."""

    target: Literal["incident", "category"]
    number: int
    label: int


class Labels(msgspec.Struct):
    labels: dict[int, Label]
    words: list[Word]
    next_id: int
    of_routine: int


class Clip(msgspec.Struct):
    """Samples of an incident or a taught run. Each clip is a part of its own."""

    time: float
    incident: int
    taught: int  # the label that came with them
    follows: bool  # it carries on from the clip before
    level: Array  # what was expected of the first
    offsets: Array  # from what was expected of each
    categories: Array  # -1 for none
    shifts: Array  # in a taught run, what was expected of each less the level; or None


class Take(msgspec.Struct):
    """The recording that is under way."""

    clip: Clip | None = None
    incident: int = 0
    taught: int = 0
    age: int = 0  # samples
    next_age: int = 0
    newest: int = 0  # the highest category recorded
    since: int = 0  # symptoms up to this sample are left out


class Gists(msgspec.Struct):
    table: Array


class Relations(msgspec.Struct):
    mean: Array
    spread: Array
    weights: Array  # from two successive samples, in spreads, to the second's errors
    noise: Array


class Routine(msgspec.Struct):
    kept: int  # ever
    values: Array
    offsets: Array
    categories: list[int]
    recent: Array  # or None
    relations: Relations | None


class Basis(msgspec.Struct):
    level: Array
    bands: Array
    kept: int
    values: Array = None  # of routine
    offsets: Array = None


class Window(msgspec.Struct):
    before: Array
    mean: Array
    length: int
    departure: float
    votes: int
    distances: Array


class Naming(msgspec.Struct):
    answer: int
    lapse: int
    visited: int
    next_kept: int
    dismissed: int
    odd: bool
    confidence: float
    window: Window | None


class Anchors(msgspec.Struct):
    """Only in a stream that began under format 1 or 2. They are in the order of their age."""

    origins: Array
    limits: Array
    patterns: Array
    gains: Array


class Smoothing(msgspec.Struct):
    filters: Array
    recent: int
    run: int
