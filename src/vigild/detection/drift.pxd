cimport cython
from vigild.art.tuning cimport T

cdef packed struct Swing:
    float top
    float bottom
    float fall
    float rise
    float floor
    float side
    float jitter
    float leaking
    float extent
    float rest

@cython.final
cdef class Drift:
    cdef public Swing[::1] swings
    cdef public double aged

    @cython.locals(found=int, level=cython.float, climb=double, drop=double, spread=double, back=double, ahead=double)
    cpdef int watch(self, const float[::1] levels, bint strange, bint warm) noexcept
    cdef void forget(self, int j) noexcept
    cpdef void follow(self, int j, float start, float level, float way) noexcept
    cpdef bint is_leaking(self, int j, double way) noexcept
    cpdef double start_of(self, int j) noexcept
    @cython.locals(level=cython.float, extent=cython.float)
    cpdef void age(self, const float[::1] levels) noexcept
