cimport cython

from vigild.daemon.evidence.witness cimport Witness
from vigild.daemon.web.timeline cimport Timeline
from vigild.daemon.zones cimport DeviceClock
from vigild.detection.stages cimport Stages

cdef double SPACING_WEIGHT
cdef long MAX_FEATURES

@cython.locals(room=double[:, :])
cpdef object new_room(object features)

cdef class Stream:
    cdef readonly DeviceClock clock
    cdef readonly Timeline timeline
    cdef readonly Witness witness
    cdef readonly object detector
    cdef readonly bint needs_care, clock_moved
    cdef Stages _stages
    cdef double[:, :] _outlook
    cdef public object name, notes, origin, counts, last_alert, closed, reopened, reserved_ids
    cdef public object missing_since, save_at, silenced_until, warmup, warmup_step
    cdef public double latest, seen, spacing, unsilenced
    cdef public long long feature_count, samples, unfading
    cdef public bint active

    @cython.locals(now=double, sent=double, score=double)
    cpdef object observe(self, object sample)
    cdef _record(self, double true_time, object category, double score)
    @cython.locals(step=double, usual=double)
    cdef _follow_spacing(self, double time)
