from vigild.detection.columns cimport Column, ExactColumn

cdef struct RuleColumns:
    ExactColumn lowest, highest
    Column least, least_share, side, ignored
ctypedef RuleColumns* restrict Rule

cdef struct ReadingColumns:
    ExactColumn given, value, level, origin, code_below, code_above, far_value
    Column far_run, local, step, changed, fresh, counted
ctypedef ReadingColumns* restrict Reading

cdef struct HourlyColumns:
    Column level, last, present, coming, total, samples, zero, step
ctypedef HourlyColumns* restrict Hourly

cdef struct ForecastColumns:
    Column predicted, usual, fast, middle, slow, run, rhythm, rhythm_before, rhythmic, baseline, samples
    Column share, unit, learned
ctypedef ForecastColumns* restrict Forecast

cdef struct InputColumns:
    ExactColumn newest, trend, pull, turn, gap, output
ctypedef InputColumns* restrict Input

cdef struct SurpriseColumns:
    Column offset, anchor, least, roughness, strength, excess, still, beyond, outside, run, abrupt
    Column confirmed
ctypedef SurpriseColumns* restrict Surprise

cdef struct ErrorColumns:
    Column sudden, sustained, drift, rough, value
ctypedef ErrorColumns* restrict Error

cdef struct ScaleColumns:
    Column low, high, tolerance, wander, doubt, mature, age, opened, filled, length, due, tainted, blocks
ctypedef ScaleColumns* restrict Scale

cdef struct SymptomColumns:
    ExactColumn began, told, ended, grew, until, former_low, former_high
    Column state, doubted, faulty, lasted, calm, peak, category, latest, recent, worst, limit, blips, wandered
ctypedef SymptomColumns* restrict Symptom

cdef struct NewsColumns:
    Column counts, strength, excess, outside
ctypedef NewsColumns* restrict News

cdef struct SensorColumns:
    ExactColumn born
    Column readings, changes, absent, repeats, longest_absent, longest_repeats, failure, trusted
ctypedef SensorColumns* restrict Sensor

cdef struct CycleColumns:
    Column samples, centre, spread, between, duty, followed, above, stay, period, longest_below
    Column longest_above, turns, lingering, overstaying
ctypedef CycleColumns* restrict Cycle

cdef struct CreepColumns:
    ExactColumn moved
    Column top, bottom, rise, fall, leaning, way, begun
ctypedef CreepColumns* restrict Creep

cdef packed struct Category:
    long id, samples, visits
    double first_seen, last_seen
    int node, routine

cdef packed struct SpellRow:
    double began, length, peak
    long incident
    short feature
    int category
    signed char excused, frequent
