cimport cython

from vigild.detection.clock cimport Clock
from vigild.detection.explanation cimport Explainer
from vigild.detection.symptoms cimport Symptoms

cdef long CLIP_ROWS, INCIDENT_ROWS, TAUGHT_ROWS

@cython.final
cdef class Recorder:
    cdef object clip
    cdef readonly long incident, taught, age
    cdef long next_age, newest, since, rows
    cdef double[::1] level
    cdef float[:, ::1] offsets, shifts
    cdef long[::1] categories

    @cython.locals(another=bint)
    cdef object follow(self, long incident, long taught)
    @cython.locals(early=bint)
    cdef bint wants(self, long category) noexcept
    cdef object add(self, Clock clock, Explainer explainer, Symptoms symptoms, long category)
