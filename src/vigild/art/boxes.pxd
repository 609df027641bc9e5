cimport cython

from vigild.art.lanes cimport summed_lanes
from vigild.art.match cimport Match

cdef double ENDLESS, NAN, RESET

cdef packed struct Witness:
    double low, high
    long input

cdef class Boxes(Match):
    cdef readonly double[::1] pattern
    cdef Witness[::1] witnesses
    cdef double inside
    cdef readonly Py_ssize_t width

    cpdef bint has_range(self, Py_ssize_t i) noexcept
    cpdef double middle(self, Py_ssize_t i) noexcept
    cpdef void calibrate(self, Py_ssize_t i, double low, double high) noexcept
    cpdef bint present(self, const double[::1] pattern) noexcept
    @cython.locals(i=int)
    cpdef bint holds(self, int node) noexcept
    cdef inline bint is_ruled_out(self, int node) noexcept
    cdef void call_witness(self, int node, long i) noexcept
    cdef inline bint is_outside(self, int node, Py_ssize_t i) noexcept
    cdef summed_lanes misses(self, int node) noexcept
    @cython.locals(witness=Witness, i=long)
    cpdef double fit(self, int node, double vigilance) noexcept
    @cython.locals(widest=int, width=int, i=int)
    cdef summed_lanes furthest(self, int node) noexcept
    cdef inline double gap(self, Py_ssize_t i, double start, double end) noexcept
    cpdef void create(self, int node)
    cpdef void adapt(self, int node, double vigilance) noexcept
    cpdef int first_holder(self, const int[::1] nodes, int count) noexcept
    cpdef bint overlap(self, int node, int other) noexcept
    cdef summed_lanes partings(self, int node, int other) noexcept
