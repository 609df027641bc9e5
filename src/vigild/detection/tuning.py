"""The detector's tuned numbers. `python -m benchmarks.tuning` shows what each is worth.

A rate is the weight of the newest sample in a moving average. A band is the usual peak of an error.
"""

from typing import Literal

import msgspec

HOUR = 3600.0
DAY = 24 * HOUR


class Tuning(msgspec.Struct, frozen=True, kw_only=True):
    # The expectation
    predictor: Literal["time_delay", "perceptron", "elman", "jordan", "radial"] = "time_delay"
    horizon: int = 5  # samples ahead, so that a fault is not predicted from its own start
    lag_rate: float = 0.12  # of the middle one of the predictor's three averages, which are 5 times apart
    learning_rate: float = 0.065  # of the predictor, which learns once in each horizon
    level_samples: float = 500  # that the usual level is an average of
    rhythm_days: int = 7  # that the daily rhythm is a median of

    # The four errors
    sudden_rate: float = 0.77
    slow_rate: float = 0.12  # of the sustained error and the drift
    rough_rate: float = 0.05

    # Their scales
    block_samples: float = 180  # over which a peak is taken
    band_quantile: float = 0.77  # of the blocks' peaks; under 1, so that bad days do not count
    band_floor: float = 0.1  # share of the range; keeps the spikes of a mostly idle feature in proportion
    other_side: float = 0.65  # share of a wider band on one side that the other side gets too
    range_days: float = 60  # for a range to shrink
    record_days: float = 365  # for a record to fade
    least_record: float = 1.8  # bands; plain noise sets small records now and then
    least_value: float = 1.45  # the same for the value
    record_reach: float = 3  # how many times a reported fault can raise a record
    hurry: float = 0.09  # bands are wider by this times the logarithm of the samples in a minute
    band_youth: float = 45  # bands are wider by this over a feature's samples
    record_youth: float = 120  # and records by this
    unsettled: float = 0.6  # bands are wider by this at first in a stream of bursts

    # The score
    record_weight: float = 1.25  # of a record, against a band
    drift_weight: float = 1.15  # the same for the drift's, which the seasons break
    cap: float = 3.6  # bands; one spiking feature is the commonest false page
    cap_share: float = 0.5  # in a wide stream, the cap is the root of this share of its features
    band_crowd: float = 2.2  # calm features that are added to a stream's own, so that few must move further
    record_crowd: float = 0.45
    threshold: float = 0.88  # the root mean square, in bands, that scores 1
    critical: float = 1.5  # score
    score_rate: float = 0.02  # of the average that steadies scores under 1

    # Categories and symptoms
    vigilance: float = 0.7  # the least match of a category
    inside_weight: float = 0.2  # of a gap within the ordinary range
    lasting: int = 6  # samples for which a single feature must stay out of its range
    far: float = 6  # margins out of its range at which one that came gradually counts too
    away: float = 2.8  # bands from the usual level at which a symptom still lasts
    calm: int = 20  # ordinary samples in a row that end a symptom
    growth: float = 2  # times its size that a symptom must grow to be news again
    clear: float = 4.4  # bands; a symptom that stays under this is learned from, unless it lasts
    blip: float = 100  # seconds; a symptom that is over sooner is learned from
    first_days: float = 1.5  # in which a gradual one is too
    accept_days: float = 2  # after which a steady symptom is the new usual

    # Habits and watchers
    punctuality: float = 1.25 * HOUR  # seconds by which a daily or weekly event may move
    routine_days: int = 3  # in a row, that make it routine
    routine_visits: int = 15  # within two weeks, that make a state routine
    routine_share: float = 0.15  # of three days, that does
    creep: float = 6  # times further one way than ever back
    shift: float = 0.035  # share of the range by which a few hours' mean must break the fortnight's record
    overstay: float = 4  # times the longest stay, pause or standstill
