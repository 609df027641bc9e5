cimport cython

from vigild.art.tables cimport start_of
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Column, ExactColumn
from vigild.detection.explanation cimport Explainer
from vigild.detection.symptoms cimport Symptoms

cdef long CLIP_ROWS, INCIDENT_ROWS, TAUGHT_ROWS

ctypedef long* Numbers

@cython.final
cdef class Recorder:
    cdef object clip, rooms
    cdef readonly long incident, taught, age
    cdef long next_age, newest, since, rows, width, owner
    cdef ExactColumn level
    cdef Column offsets, shifts
    cdef Numbers categories

    @cython.locals(another=bint)
    cdef object follow(self, long incident, long taught)
    @cython.locals(early=bint)
    cdef bint wants(self, long category) noexcept
    @cython.locals(apart=bint)
    cdef object add(self, Clock clock, Explainer explainer, Symptoms symptoms, long category)
