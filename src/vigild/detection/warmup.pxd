cimport cython

from vigild.detection.clock cimport Clock

cdef long FEWEST

@cython.final
cdef class Warmup:
    cdef long samples
    cdef double seconds, longest

    cdef bint is_over(self, Clock clock) noexcept
    cpdef double duration(self, double spacing)
    cdef long needed(self, Clock clock) except -1
    cpdef double progress(self, Clock clock)
