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
    cdef bytes faults
    cdef bint labelled, odd, watches_calm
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
    cdef void record(self, long category, long incident, bint in_history)
    @cython.locals(recorder=Recorder)
    cdef void record_clip(self, long category, long incident, bint is_routine)
    cdef void keep(self, object clip)
    cdef bint is_fault_label(self, int label) noexcept
    cpdef bint is_fault(self) noexcept
