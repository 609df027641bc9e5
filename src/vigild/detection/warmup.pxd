cimport cython

from vigild.detection.clock cimport Clock

cdef long FEWEST

@cython.final
cdef class Warmup:
    cdef long samples
    cdef double seconds, longest

    cdef bint is_over(self, Clock clock) noexcept
