cimport cython

from vigild.art.tree cimport Tree

cdef double E

@cython.final
cdef class Resonance(Tree):
    cdef double[::1] vigilances, u, x
    cdef double a, b, c, d, theta, uu
    cdef readonly int categories

    @cython.locals(row=Py_ssize_t)
    cpdef void run(self, const double[:, ::1] patterns, long long[::1] found, bint learn)
    @cython.locals(total=double)
    cdef double normalise(self, double[::1] vector) noexcept
    cdef void settle(self, const double[:, ::1] patterns, Py_ssize_t row) noexcept
    @cython.locals(best=double, zu=double, winner=int)
    cdef int choose(self, int parent, double vigilance) noexcept
    @cython.locals(zz=double)
    cdef double match(self, int node, double zu) noexcept
    @cython.locals(node=int)
    cdef int descend(self, bint learn) except -2
