cimport cython
from vigild.art.tuning cimport T

cdef packed struct Swing:
    float top
    float bottom
    float fall
    float rise
    float floor
    float side
    float leaking

@cython.final
cdef class Drift:
    cdef public Swing[::1] swings
    cdef public int leaks

    @cython.locals(found=int, level=cython.float, climb=double, drop=double)
    cpdef int watch(self, const float[:, ::1] pattern) noexcept
