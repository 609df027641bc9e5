cimport cython
from vigild.art.tuning cimport T

cdef int BLOCKS
cdef double DAY

@cython.final
cdef class Scales:
    cdef public float[:, ::1] highs, lows, bounds
    cdef public double[:, ::1] moments
    cdef public double[::1] peaks
    cdef public long block, length, filled, count
    cdef public double opened

    @cython.locals(y=cython.float, gap=double, rate=double)
    cpdef void note(self, const float[::1] pattern, bint strange) noexcept
    cpdef bint is_due(self, double elapsed) noexcept
