cimport cython

cdef double E, ROUNDING

cdef packed struct Node:
    int first
    int count
    int serial
    int category

@cython.final
cdef class Resonance:
    cdef double[::1] vigilances, u, x
    cdef float[:, ::1] weights
    cdef float[::1] floors, activities
    cdef Node[::1] nodes
    cdef double a, b, c, d, theta, uu
    cdef readonly Py_ssize_t width, end, made, categories

    @cython.locals(row=Py_ssize_t)
    cpdef void run(self, const double[:, ::1] patterns, long long[::1] found, bint learn)
    @cython.locals(total=double)
    cdef double normalise(self, double[::1] vector) noexcept
    cdef void settle(self, const double[:, ::1] patterns, Py_ssize_t row) noexcept
    @cython.locals(node=int)
    cdef int descend(self, bint learn) except -2
    @cython.locals(
        first=Py_ssize_t, count=Py_ssize_t, entry=float, best=double, z=double, zu=double, zz=double, winner=int
    )
    cdef int choose(self, int parent, double vigilance) noexcept
    cdef double match(self, double zu, double zz) noexcept
    cdef double floor(self, double zz, double vigilance) noexcept
    @cython.locals(z=double, zz=double)
    cdef void adapt(self, int node, double vigilance) noexcept
    cdef int add(self, int parent) except -1
