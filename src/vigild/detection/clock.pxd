cimport cython

cdef double GAP, DAY

@cython.final
cdef class Clock:
    cdef public double time, elapsed, passed, spacing, longest, warm_seconds, silenced_until
    cdef public long samples, warm_samples

    @cython.locals(gap=bint)
    cpdef bint advance(self, double time) noexcept
    cpdef bint has_warmed_up(self) noexcept
