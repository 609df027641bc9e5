"""The tables that the stages keep and hand on, and the values that a new feature starts with.

They are saved field by field, so a change here is a change of the stored format. tables.pxd has the C types.
"""

from typing import Any

import numpy as np

from vigild.art.tables import record

NAN, ENDLESS = float("nan"), float("inf")
ONE, LARGEST = 1.0, 1e30
TINY = 1e-30  # keeps decaying averages from becoming denormal, which is slow
DUST = 1e-25  # what that leaves in place of 0, at most


class Exact(float):
    """The first value of a field that needs double precision: a time, or a value as it was given."""


class Blank:
    """A table's fields, the exact ones first, and columns of their first values.

    Flags and counts are floats too, so that a loop can take them several at a step with the rest.
    """

    def __init__(self, **fields: float) -> None:
        self.names, self.floats = " ".join(fields), 0
        self.fields: dict[str, tuple[int, np.dtype[Any]]] = {}  # how many floats come before each
        for name, value in fields.items():
            kind = np.dtype(np.float64 if isinstance(value, Exact) else np.float32)
            self.fields[name], self.floats = (self.floats, kind), self.floats + kind.itemsize // 4
        self.exact, self.others = np.split(
            np.array([*fields.values()], float)[:, None], [self.floats - len(fields)]
        )


# The user's settings, which are not saved.
RULE = Blank(
    lowest=Exact(0),  # the range of valid readings
    highest=Exact(0),
    least=0,  # the least change that matters, in the feature's units
    least_share=0,  # and as a share of the expected value
    side=0,  # the only sign of change that matters, or 0
    ignored=0,
)
READING = Blank(
    given=Exact(NAN),  # in the latest sample
    value=Exact(NAN),  # the latest valid one
    level=Exact(NAN),  # the same without harmless moves
    origin=Exact(NAN),  # the first one. Every level that is not exact is counted from here
    code_below=Exact(NAN),  # far values that came briefly, and may be a probe's error codes
    code_above=Exact(NAN),
    far_value=Exact(0),
    far_run=0,  # samples in a row that had it
    local=NAN,  # the level, from the origin
    step=0,  # the size of its latest change
    changed=0,
    fresh=0,  # the latest sample had a valid value
    counted=0,  # it has had values other than 0 and 1, and so is no flag
)
HOURS = 15 * 24  # whose means are kept
NONE, MOST_STEPS = -(2**15), 2**15 - 1  # a mean is kept as a number of steps, or as none
HEADROOM = 2.0  # times the largest mean that the steps reach
HOURLY = Blank(
    level=NAN,  # of the rhythm at this moment
    last=NAN,  # and in the middle of the last hour, this one and the next
    present=NAN,
    coming=NAN,
    total=0,  # of this hour's values
    samples=0,
    zero=NAN,  # the history is in whole steps from here
    step=0,
)
FORECAST = Blank(
    predicted=0,  # from the samples up to the horizon
    usual=0,  # the long-run level for this time of day and week
    fast=0,  # three averages of the values up to the horizon
    middle=0,
    slow=0,
    run=0,  # samples since they began afresh
    rhythm=0,  # now; 0 until a day has been seen
    rhythm_before=0,  # as late as `middle` is
    rhythmic=0,
    baseline=0,  # the usual level less the rhythm
    samples=0,  # in the baseline
    share=1,  # the inverse of that
    unit=0,  # the usual size of the predictor's inputs
    learned=NAN,  # what the rhythm is to learn of the latest sample
)
# The predictor's inputs and its output, which are not saved.
INPUT = Blank(newest=Exact(0), trend=Exact(0), pull=Exact(0), turn=Exact(0), gap=Exact(0), output=Exact(0))
SURPRISE = Blank(
    offset=0,  # from the usual level
    anchor=0,  # the prediction's offset when all was last calm, which alerts quote
    least=0,  # the least change from that which matters to the user
    roughness=0,  # the usual square root of a step
    strength=0,  # the sudden error, in bands
    excess=0,  # the largest other one, in records
    still=ENDLESS,  # seconds since it last jumped
    beyond=0,  # its distance from its range, if that counts
    outside=0,  # the same in the least that does
    run=0,  # samples for which it has, less those for which it has not
    abrupt=0,  # it left the range by a jump
    confirmed=0,  # that is evidence on its own
)
# Several tables have a column for each of a feature's errors, and one for its value.
ERROR = Blank(sudden=0, sustained=0, drift=0, rough=0, value=0)
TOP = Blank(sudden=-ENDLESS, sustained=-ENDLESS, drift=-ENDLESS, rough=-ENDLESS, value=-ENDLESS)
FIRST_LENGTH = 12  # samples in a block
SCALE = Blank(
    low=0,  # the range of ordinary values
    high=0,
    tolerance=0,  # the band of the sudden error
    wander=0,  # the band of the drift
    doubt=0,  # how much further than usual a value must be out of so young a range
    mature=0,  # it has been seen enough to be judged
    age=0,  # samples
    opened=0,  # when the present block began
    filled=0,  # samples in it
    length=FIRST_LENGTH,  # that it will have
    due=0,  # it is full
    tainted=0,  # a symptom fell in it
    blocks=0,  # earlier ones that are kept
)
SYMPTOM = Blank(
    began=Exact(0),
    told=Exact(0),  # when it was last news, in the stream's samples
    ended=Exact(0),  # the latest sample that showed it, or that a watcher had in hand
    grew=Exact(0),  # when it last grew, in the stream's age
    until=Exact(0),  # when an excused one has lasted too long
    former_low=Exact(NAN),  # the range before a lasting shift was accepted
    former_high=Exact(NAN),
    state=0,
    doubted=0,  # it is excused only for as long as it may be a blip
    faulty=0,  # it is kept out of what is learned
    lasted=0,  # seconds for which the value itself has been off
    calm=0,  # samples in a row without a sign of it
    peak=0,  # the largest offset
    category=0,  # that of the peak, or 0 if the stream stayed at home
    latest=0,  # its strength
    recent=0,  # and the fading peak of that before
    worst=0,  # its greatest strength
    limit=0,  # the offset beyond which an excused one is news
    blips=0,  # how many of the feature's symptoms have been brief
    wandered=0,  # it had never moved, and has since had two other values
)
NEWS = Blank(counts=0, strength=0, excess=0, outside=0)  # what has not been told or excused; not saved
SENSOR = Blank(
    born=Exact(0),  # the stream's samples before its first
    readings=0,
    changes=0,
    absent=0,  # samples in a row without a value
    repeats=0,  # and with the same one
    longest_absent=0,
    longest_repeats=0,
    failure=0,
    trusted=0,  # the latest value is a real one
)
CYCLE = Blank(
    samples=0,
    centre=0,
    spread=0,
    between=0,  # the share of values that are near the centre
    duty=0,  # the share that are above it
    followed=0,  # its turns are
    above=0,  # the side that it is staying on
    stay=0,  # seconds there
    period=0,  # the usual stay
    longest_below=0,
    longest_above=0,
    turns=0,
    lingering=0,  # the stay is the longest yet
    overstaying=0,
)
CREEP = Blank(
    moved=Exact(0),  # when it last crept further, in the stream's age
    top=0,  # of the slow level of late
    bottom=0,
    rise=0,  # the largest move up from a bottom
    fall=0,  # and down from a top
    leaning=0,  # the sign of a move that is far larger than any back, or 0
    way=0,  # the sign of the creep, or 0
    begun=0,
)

# A row for each category.
CATEGORY = record(
    id="i8",
    samples="i8",
    visits="i8",
    first_seen="f8",
    last_seen="f8",
    node="i4",
    routine="i4",
)
# A row for each symptom that is over.
SPELL = record(
    began="f8",
    length="f8",
    peak="f8",
    incident="i8",
    feature="i2",
    category="i4",
    excused="i1",
    frequent="i1",
)
# A row for each main feature of an incident's first alerts.
GIST = record(incident="i8", time="f8", category="i8", size="f4", feature="i2", kind="i2")
GIST_KINDS = ("symptoms", "no_data", "sensor_fault", "overstay", "absent", "crept", "shifted")
SYMPTOMS = 0
SILENCE = -1  # stands for a feature in a spell without data, whose size is its length
BANDS = 2.5  # in a tolerance, the unit in which alerts say how far off a feature is

SUDDEN, SUSTAINED, DRIFT, ROUGH, VALUE = range(5)  # the columns of ERROR
SIDES = 10  # the upper and the lower one of each in turn
IDLE, REPORTED, EXCUSED = range(3)  # a symptom's states
WORKING, MISSING, STUCK = range(3)  # a sensor's failures
GONE = 3  # one that is not, or no longer, news
