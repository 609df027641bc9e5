cimport cython

from vigild.detection.stages cimport Stages

cdef long GRACE, SHORTEST_STRIDE, LONGEST_STRIDE
cdef double PLAIN_JUMP, STANDS_OUT

@cython.final
cdef class Diagnoser:
    cdef Stages stages
    cdef readonly object book, archive, routine, basis
    cdef readonly list names
    cdef object signatures, recogniser, window
    cdef bytes faults
    cdef bint labelled, odd, recording, watches_calm
    cdef int answer, taught, visited
    cdef long lapse, next_kept
    cdef Py_ssize_t width
    cdef double confidence

    cdef int lesson(self, str name) except -1
    @cython.locals(stages=Stages, was_odd=bint)
    cdef int step(self, int taught) except -1
    @cython.locals(stages=Stages, is_routine=bint, stride=long)
    cdef void record(self, long category, long incident, bint in_history)
    cdef bint is_fault_label(self, int label) noexcept
    cpdef bint is_fault(self) noexcept
