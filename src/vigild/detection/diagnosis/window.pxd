cimport cython

cdef int LONGEST
cdef float SIGNIFICANCE, CALM, KNEE, PLAIN_KNEE, LEAST_SHARE, STRENGTH_WEIGHT, FADED, SURGE, MARGIN


@cython.locals(knee=float, factor=float)
cdef float _squash(float value) noexcept


@cython.final
cdef class Window:
    cdef Py_ssize_t size, channels
    cdef bint is_plain
    cdef int length
    cdef double strength, clarity
    cdef double focused, bulk
    cdef int[:, ::1] sources
    cdef float[:, ::1] weights
    cdef float[::1] gains, limits, residual_gains, usual, variance, spikes, drift
    cdef float[::1] scaled, envelopes, means, focus, excess
    cdef readonly float[::1] latest, pattern

    cdef void restart(self) noexcept
    @cython.locals(size=Py_ssize_t, index=Py_ssize_t, limit=float, level=float)
    cpdef void read(self, float[::1] pair) noexcept
    @cython.locals(size=Py_ssize_t, error=float, source=int)
    cdef void _read_relations(self, float[::1] pair) noexcept
    @cython.locals(along=float)
    cdef bint faded(self) noexcept
    @cython.locals(margin=float, zero=float, new=float, beyond=float, envelope=float)
    cdef bint surged(self) noexcept
    @cython.locals(rate=float, kept=float)
    cdef void add(self) noexcept
    @cython.locals(size=Py_ssize_t, index=Py_ssize_t, rate=float, zero=float, significance=float)
    @cython.locals(settled=float, total=float, error=float, excess=float)
    cdef bint encode(self) noexcept
    @cython.locals(size=Py_ssize_t, squares=float, energy=float, mean=float, knee=float)
    cdef void _weigh(self) noexcept
    @cython.locals(size=Py_ssize_t, last=Py_ssize_t, below=Py_ssize_t, total=float)
    cdef void _share(self) noexcept
