cimport cython

from vigild.art.match cimport Match

cdef double ENDLESS, RESET

cdef class Boxes(Match):
    cdef double[::1] pattern
    cdef double inside
    cdef readonly Py_ssize_t width

    cpdef bint has_range(self, Py_ssize_t i) noexcept
    cpdef double middle(self, Py_ssize_t i) noexcept
    cpdef void calibrate(self, Py_ssize_t i, double low, double high) noexcept
    cpdef bint present(self, const double[::1] pattern) noexcept
    cpdef bint holds(self, int node) noexcept
    cpdef double fit(self, int node, double vigilance) noexcept
    @cython.locals(share=double)
    cdef double gap(self, Py_ssize_t i, double x, double edge) noexcept
    cpdef void create(self, int node)
    cpdef void adapt(self, int node, double vigilance) noexcept
    cpdef bint overlap(self, int node, int other) noexcept
