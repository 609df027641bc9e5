cimport cython

from vigild.art.match cimport Match

cdef double E, ROUNDING, RESET

cdef class Resonance(Match):
    cdef double[::1] u, x
    cdef double a, b, c, d, theta, uu
    cdef readonly Py_ssize_t width

    cpdef bint present(self, const double[::1] pattern) noexcept
    cdef double normalise(self, double[::1] vector) noexcept
    @cython.locals(zu=double)
    cpdef double fit(self, int node, double vigilance) noexcept
    cdef double agreement(self, double zu, double zz) noexcept
    cdef double floor(self, double zz, double vigilance) noexcept
    @cython.locals(zz=double)
    cpdef void adapt(self, int node, double vigilance) noexcept
