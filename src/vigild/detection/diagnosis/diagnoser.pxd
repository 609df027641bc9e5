cimport cython

from vigild.detection.diagnosis.recorder cimport Recorder
from vigild.detection.stages cimport Stages
from vigild.detection.symptoms cimport Symptoms

cdef long GRACE, SHORTEST_STRIDE, LONGEST_STRIDE
cdef double ENDLESS, STANDS_OUT

@cython.final
cdef class Diagnoser:
    cdef Stages stages
    cdef readonly object book, archive, routine, basis
    cdef readonly list names
    cdef object signatures, matcher, recogniser, window
    cdef Recorder recorder
    cdef tuple matched
    cdef bytes faults
    cdef bint labelled, odd, watches_calm, matchable
    cdef int answer, taught, visited
    cdef long lapse, next_kept, dismissed
    cdef Py_ssize_t width
    cdef double confidence

    cdef int lesson(self, str name) except -1
    @cython.locals(stages=Stages, was_odd=bint)
    cdef int step(self, int taught) except -1
    @cython.locals(symptoms=Symptoms)
    cdef tuple name_symptoms(self, object plain)
    @cython.locals(symptoms=Symptoms, j=Py_ssize_t)
    cdef object only(self, object offsets, double after, double until)
    @cython.locals(stages=Stages, is_routine=bint, stride=long)
    cdef int record(self, long category, long incident, bint in_history) except -1
    @cython.locals(recorder=Recorder)
    cdef int record_clip(self, long category, long incident, bint is_routine) except -1
    cdef int keep(self, object clip) except -1
    cpdef int claim(self, object entry) except -1
    cpdef bint is_normal(self) except -1
    cpdef bint is_harmless(self, Py_ssize_t j, bint normal) except -1
    cpdef object diagnose(self, object deviations)
    cdef bint has_signatures(self) except -1
    cdef bint is_fault_label(self, int label) noexcept
    cpdef bint is_fault(self) noexcept
