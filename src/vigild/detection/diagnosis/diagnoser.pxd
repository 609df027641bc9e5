cimport cython

from vigild.detection.diagnosis.recogniser cimport Recogniser
from vigild.detection.diagnosis.recorder cimport Recorder
from vigild.detection.diagnosis.routine cimport Routine

cdef long AFTERMATH, LONGEST_CLAIM, KEPT_BETWEEN_CHECKS


@cython.final
cdef class Diagnoser:
    cdef readonly tuple features
    cdef readonly list names
    cdef public long highest_category
    cdef object teacher, excuse, _signatures, _matcher
    cdef Recorder recorder
    cdef Routine routine
    cdef Recogniser plain, subtle
    cdef float[::1] pair
    cdef bytes faults
    cdef dict by_category
    cdef readonly bint labelled
    cdef bint stale, behind, pending, familiar
    cdef double time, confidence, named_at
    cdef long category, incident, taught, answer, recognised, of_routine
    cdef long aftermath, excused, claimed, named, named_in, checked

    @cython.locals(urgent=bint)
    cpdef int step(self, double[::1] values, double time, long category, long incident, bint familiar, bint learning) except -1
    cpdef bint is_fault(self, int label_id) noexcept
    @cython.locals(answer=long, recogniser=Recogniser)
    cdef void _recognise(self, Routine routine, bint urgent)
    cdef void _answer(self, long answer)
    @cython.locals(is_odd=bint, mark=long)
    cdef void _settle(self)
