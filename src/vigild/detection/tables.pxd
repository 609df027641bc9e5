cdef packed struct Rule:
    double lowest, highest, least, least_share
    int side, ignored

cdef packed struct Reading:
    double value, level, step, code_below, code_above, far_value
    int far_run, changed, fresh, counted

cdef packed struct Forecast:
    double predicted, usual, fast, middle, slow, rhythm, rhythm_before, baseline, unit
    long samples
    int run, rhythmic

cdef packed struct Surprise:
    double offset, anchor, roughness, strength, excess, outside
    int run, outward, abrupt, confirmed

cdef packed struct Scale:
    double low, high, tolerance, wander, doubt, opened
    long age
    int filled, length, blocks, tainted
    long mature

cdef packed struct Band:
    double top, bottom, up, down, highest, lowest, clean_highest, clean_lowest

cdef packed struct Symptom:
    double began, ended, grew, peak, limit, until, former_low, former_high, lasted, latest, recent
    double worst
    int blips, faulty
    long category
    int state, calm

cdef packed struct Sensor:
    long born, readings, changes
    int absent, repeats, longest_absent, longest_repeats, failure, trusted

cdef packed struct Cycle:
    double centre, spread, between, duty, stay, period, longest_below, longest_above
    long samples
    int turns, above
    long overstaying

cdef packed struct Creep:
    double top, bottom, rise, fall, moved
    int way, begun

cdef packed struct Category:
    long id, samples, visits
    double first_seen, last_seen
    int node, routine
