cimport cython

from vigild.daemon.evidence.witness cimport Witness
from vigild.daemon.web.timeline cimport Timeline
from vigild.daemon.zones cimport DeviceClock

cdef double SPACING_WEIGHT

@cython.locals(room=double[:, :])
cpdef object new_room(tuple shape)

cdef class Stream:
    cdef readonly DeviceClock clock
    cdef readonly Timeline timeline
    cdef readonly Witness witness
    cdef public object name, detector, notes, origin, counts, last_alert, closed, reopened, reserved_ids
    cdef public object missing_since, save_at, silenced_until, warmup, warmup_step
    cdef public double latest, seen, spacing, unsilenced
    cdef public long long feature_count, samples, unfading
    cdef public bint active

    @cython.locals(now=double, sent=double, true_time=double, score=double)
    cpdef object observe(self, object sample)
    @cython.locals(step=double, usual=double)
    cdef _follow_spacing(self, double time)
