cimport cython

cdef double GAP, DAY

@cython.final
cdef class Clock:
    cdef public double time, elapsed, passed, spacing, longest
    cdef public long samples

    cpdef bint advance(self, double time) noexcept
