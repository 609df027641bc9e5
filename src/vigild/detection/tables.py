"""The records that the stages keep and hand on, with a row for each feature.

They are saved as they stand, so a change here is a change of the stored format. tables.pxd has their C types.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import array_of, record

# The user's settings, which are not saved.
RULE = record(
    lowest="f8",  # the range of valid readings
    highest="f8",
    least="f8",  # the least change that matters, in the feature's units
    least_share="f8",  # and as a share of the expected value
    side="i4",  # the only sign of change that matters, or 0
    ignored="i4",
)
READING = record(
    value="f8",  # the latest valid one, or NaN before the first
    level="f8",  # the same without harmless moves
    step="f8",  # the size of its latest change
    code_below="f8",  # far values that came briefly, and may be a probe's error codes
    code_above="f8",
    far_value="f8",
    far_run="i4",  # samples in a row that had it
    changed="i4",
    fresh="i4",  # the latest sample had a valid value
    counted="i4",  # it has had values other than 0 and 1, and so is no flag
)
FORECAST = record(
    predicted="f8",  # from the samples up to the horizon
    usual="f8",  # the long-run level for this time of day and week
    fast="f8",  # three averages of the values up to the horizon
    middle="f8",
    slow="f8",
    rhythm="f8",  # now; 0 until a day has been seen
    rhythm_before="f8",  # as late as `middle` is
    baseline="f8",  # the usual level less the rhythm
    unit="f8",  # the usual size of the predictor's inputs
    samples="i8",  # in the baseline
    run="i4",  # samples since the averages began afresh
    rhythmic="i4",
)
SURPRISE = record(
    offset="f8",  # from the usual level
    anchor="f8",  # the prediction's offset when all was last calm, which alerts quote
    roughness="f8",  # the usual square root of a step
    strength="f8",  # the sudden error, in bands
    excess="f8",  # the largest other one, in records
    outside="f8",  # how far it is out of its range; from 1 on, that counts
    run="i4",  # samples for which it has, less those for which it has not
    outward="i4",  # its sudden error leads away from the usual level
    abrupt="i4",  # it left the range by a jump
    confirmed="i4",  # that is evidence on its own
)
SCALE = record(
    low="f8",  # the range of ordinary values
    high="f8",
    tolerance="f8",  # the band of the sudden error
    wander="f8",  # the band of the drift
    doubt="f8",  # how much further than usual a value must be out of so young a range
    opened="f8",  # when the present block began
    age="i8",  # samples
    filled="i4",  # samples in the present block
    length="i4",  # that it will have
    blocks="i4",  # earlier ones that are kept
    tainted="i4",  # a symptom fell in the present block
    mature="i8",  # it has been seen enough to be judged
)
# A feature has one for each of its errors, and one for its value.
BAND = record(
    top="f8",  # the extremes of the present block
    bottom="f8",
    up="f8",  # what turns the sudden error into bands, and the others into records
    down="f8",
    highest="f8",  # the records
    lowest="f8",
    clean_highest="f8",  # and those of blocks without a symptom
    clean_lowest="f8",
)
SYMPTOM = record(
    began="f8",
    ended="f8",  # the latest sample that showed it
    grew="f8",  # when it last grew, in the stream's age
    peak="f8",  # the largest offset
    limit="f8",  # the offset beyond which an excused one is news
    until="f8",  # when an excused one has lasted too long
    former_low="f8",  # the range before a lasting shift was accepted, or NaN
    former_high="f8",
    lasted="f8",  # seconds for which the value itself has been off
    latest="f8",  # its strength
    recent="f8",  # and the fading peak of that before
    worst="f8",  # its greatest strength
    blips="i4",  # how many of its symptoms have been brief
    faulty="i4",  # it is kept out of what is learned
    category="i8",  # that of the peak, or 0 if the stream stayed at home
    state="i4",
    calm="i4",  # samples in a row without a sign of it
)
SENSOR = record(
    born="i8",  # the stream's samples before its first
    readings="i8",
    changes="i8",
    absent="i4",  # samples in a row without a value
    repeats="i4",  # and with the same one
    longest_absent="i4",
    longest_repeats="i4",
    failure="i4",
    trusted="i4",  # the latest value is a real one
)
CYCLE = record(
    centre="f8",
    spread="f8",
    between="f8",  # the share of values that are near the mean
    duty="f8",  # the share of time above it
    stay="f8",  # seconds on the present side
    period="f8",  # the usual stay
    longest_below="f8",
    longest_above="f8",
    samples="i8",
    turns="i4",
    above="i4",
    overstaying="i8",
)
CREEP = record(
    top="f8",  # of the slow level of late
    bottom="f8",
    rise="f8",  # the largest move up from a bottom
    fall="f8",  # and down from a top
    moved="f8",  # when it last crept further, in the stream's age
    way="i4",  # the sign of the creep, or 0
    begun="i4",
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
GIST_KINDS = ("symptoms", "no_data", "sensor_fault", "overstay", "absent", "crept")
SYMPTOMS = 0
BANDS = 2.5  # in a tolerance, the unit in which alerts say how far off a feature is

SUDDEN, SUSTAINED, DRIFT, ROUGH, VALUE = range(5)  # the columns of errors and of bands
IDLE, REPORTED, EXCUSED = range(3)  # a symptom's states
WORKING, MISSING, STUCK, GONE = range(
    4
)  # a sensor's failures; the last is one that is not, or no longer, news


def grown(table: Any, rows: int, **start: float) -> NDArray[Any]:
    """A copy of a table with more rows, whose fields are 0 unless given."""
    old = array_of(table)
    new = np.zeros((rows - len(old), *old.shape[1:]), old.dtype)
    for field, value in start.items():
        new[field] = value
    return np.concatenate([old, new], dtype=old.dtype)
