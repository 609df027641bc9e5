cimport cython

cdef double LARGEST
cdef long STRIDE


cdef double _clipped(double value) noexcept


@cython.final
cdef class Routine:
    cdef readonly Py_ssize_t size
    cdef long seen, kept
    cdef long next_kept, latest
    cdef double[:, ::1] vectors
    cdef object relations, origin, samples, categories

    @cython.locals(latest=long)
    cdef void advance(self, double[::1] values) noexcept
    @cython.locals(size=Py_ssize_t, latest=long)
    cdef void deviate(self, float[::1] pair) noexcept
    cdef void follow(self, long category)
