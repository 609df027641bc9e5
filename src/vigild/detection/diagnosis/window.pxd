cimport cython

cdef int LONGEST
cdef float SIGNIFICANCE, CALM, KNEE, LEAST_SHARE, STRENGTH_WEIGHT, FADED, SURGE, ONSET


@cython.locals(knee=float, factor=float)
cdef float _squash(float value) noexcept


@cython.final
cdef class Window:
    cdef Py_ssize_t size
    cdef int length
    cdef double strength, clarity, focused, bulk
    cdef int[:, ::1] sources
    cdef float[:, ::1] weights
    cdef float[::1] gains, limits, residual_gains, usual, variance, drift
    cdef float[::1] scaled, errors, latest, means, focus, excess, pattern

    @cython.locals(limit=float, error=float, source=int)
    cdef void read(self, float[::1] pair) noexcept
    @cython.locals(along=float)
    cdef bint faded(self) noexcept
    @cython.locals(margin=float, zero=float, new=float, beyond=float)
    cdef bint surged(self) noexcept
    @cython.locals(rate=float, kept=float)
    cdef void add(self) noexcept
    @cython.locals(size=Py_ssize_t, rate=float, zero=float, significance=float, settled=float, usual_size=float)
    @cython.locals(steady=float, total=float, error=float, excess=float)
    cdef bint encode(self) noexcept
    @cython.locals(size=Py_ssize_t, total=float, squares=float, energy=float, mean=float, least=float)
    cdef void _share(self) noexcept
