cimport cython

from vigild.detection.tables cimport Reading, Rule, Scale

cdef double LARGEST, FAR
cdef int BRIEF

@cython.final
cdef class Readings:
    cdef readonly Reading[::1] table

    @cython.locals(valid=bint, far=bint)
    cdef void read(self, const double[::1] sample, Rule[::1] rules, Scale[::1] scales) noexcept
    @cython.locals(run=int)
    cdef bint is_error_code(self, Py_ssize_t j, double x, bint far, bint above) noexcept
