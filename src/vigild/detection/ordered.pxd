cimport cython

cdef double NAN

@cython.final
cdef class Ordered:
    cdef double values[32]
    cdef int count

    cdef void clear(self) noexcept
    cdef void add(self, double value) noexcept
    @cython.locals(below=int, above=int)
    cdef double quantile(self, double share) noexcept
    cdef double runner_up(self) noexcept
