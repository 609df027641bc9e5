cimport cython

cdef double GAP, HOUR, DAY
cdef long SET_BACK

@cython.final
cdef class Clock:
    cdef readonly double stamp, time, elapsed, passed, pause, spacing, longest
    cdef readonly long samples
    cdef long late

    cpdef bint advance(self, double time) noexcept
    cdef void note(self, double step) noexcept
    cdef double aged_by(self, double step) noexcept
    cpdef double patience(self) noexcept
