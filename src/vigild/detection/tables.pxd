from vigild.detection.columns cimport Column

cdef struct RuleColumns:
    Column lowest, highest, least, least_share, side, ignored
ctypedef RuleColumns* restrict Rule

cdef struct ReadingColumns:
    Column given, value, level, step, changed, fresh, counted, code_below, code_above, far_value, far_run
ctypedef ReadingColumns* restrict Reading

cdef struct HourlyColumns:
    Column level, last, present, coming, total, samples, origin
ctypedef HourlyColumns* restrict Hourly

cdef struct ForecastColumns:
    Column predicted, usual, fast, middle, slow, run, rhythm, rhythm_before, rhythmic, baseline, samples
    Column share, unit, learned
ctypedef ForecastColumns* restrict Forecast

cdef struct InputColumns:
    Column newest, trend, pull, turn, gap
ctypedef InputColumns* restrict Input

cdef struct SurpriseColumns:
    Column offset, anchor, least, roughness, strength, excess, stirred, beyond, outside, run, abrupt
    Column confirmed
ctypedef SurpriseColumns* restrict Surprise

cdef struct ErrorColumns:
    Column sudden, sustained, drift, rough, value
ctypedef ErrorColumns* restrict Error

cdef struct ScaleColumns:
    Column low, high, tolerance, wander, doubt, mature, age, opened, filled, length, due, tainted, blocks
ctypedef ScaleColumns* restrict Scale

cdef struct SymptomColumns:
    Column state, doubted, faulty, began, told, ended, grew, lasted, calm, peak, category, latest, recent
    Column worst, limit, until, blips, wandered, former_low, former_high
ctypedef SymptomColumns* restrict Symptom

cdef struct NewsColumns:
    Column counts, strength, excess, outside
ctypedef NewsColumns* restrict News

cdef struct SensorColumns:
    Column born, readings, changes, absent, repeats, longest_absent, longest_repeats, failure, trusted
ctypedef SensorColumns* restrict Sensor

cdef struct CycleColumns:
    Column samples, centre, spread, between, duty, side, followed, above, stay, period, longest_below
    Column longest_above, turns, lingering, overstaying
ctypedef CycleColumns* restrict Cycle

cdef struct CreepColumns:
    Column top, bottom, rise, fall, moved, leaning, way, begun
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
