cimport cython


@cython.final
cdef class SFAM:
    cdef public double vigilance, choice, rate, step
    cdef readonly Py_ssize_t inputs, count
    cdef float[:, ::1] lower, upper
    cdef float[::1] blank, norms, overlaps
    cdef long[::1] node_labels
    cdef readonly long[::1] wins

    @cython.locals(value=float, low=float, high=float)
    cdef void activate(self, float[::1] pattern) noexcept
    cpdef void survey(self, float[::1] pattern, double[::1] distances) noexcept
    cdef double activation(self, Py_ssize_t node) noexcept
    @cython.locals(best=Py_ssize_t)
    cdef Py_ssize_t winner(self, double vigilance) noexcept
    cdef void _learn(self, float[::1] pattern, long label)
    cdef void _commit(self, float[::1] pattern, long label)
    @cython.locals(lower_sum=double, upper_sum=double)
    cdef void _widen(self, Py_ssize_t node, float[::1] pattern, float rate) noexcept
