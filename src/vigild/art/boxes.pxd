cimport cython

from vigild.art.tables cimport start_of
from vigild.art.lanes cimport summed_lanes
from vigild.art.match cimport Match

cdef double ENDLESS, NAN, RESET

cdef packed struct Witness:
    double low, high
    long input
ctypedef Witness* Witnesses
ctypedef double* Pattern

cdef class Boxes(Match):
    cdef readonly object pattern_array
    cdef object witness_array
    cdef Pattern pattern
    cdef Witnesses witnesses
    cdef double inside
    cdef readonly Py_ssize_t width

    cdef void keep(self, object pattern, object witnesses)
    cpdef bint has_range(self, Py_ssize_t i) noexcept
    cpdef double middle(self, Py_ssize_t i) noexcept
    cpdef void calibrate(self, Py_ssize_t i, double low, double high) noexcept
    cpdef bint present(self, const double[::1] pattern) noexcept
    cdef bint holds(self, int node) noexcept
    cdef inline bint is_ruled_out(self, int node) noexcept
    cdef inline void call_witness(self, int node, long i) noexcept
    cdef inline bint is_outside(self, int node, Py_ssize_t i) noexcept
    cdef summed_lanes misses(self, int node) noexcept
    @cython.locals(witness=Witness, i=long)
    cpdef double fit(self, int node, double vigilance) noexcept
    @cython.locals(widest=int, width=int, i=int)
    cdef summed_lanes furthest(self, int node) noexcept
    cdef inline double gap(self, Py_ssize_t i, double start, double end) noexcept
    cpdef void create(self, int node)
    cpdef void adapt(self, int node, double vigilance) noexcept
    @cython.locals(low=double, high=double, count=double)
    cdef summed_lanes stretch(self, int node) noexcept
    @cython.locals(place=Py_ssize_t)
    cdef int first_holder(self, const int* nodes, int count) noexcept
    cdef bint overlap(self, int node, int other) noexcept
    cdef inline bint parts(self, int node, int other, Py_ssize_t i) noexcept
    cdef summed_lanes partings(self, int node, int other) noexcept
