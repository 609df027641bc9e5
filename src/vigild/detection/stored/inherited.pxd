cimport cython

from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Reading

cdef int SLOW, FAST, BASELINE, SPREAD, ENVELOPE, VALUE, RUN, RADIUS, VIGILANCE, SLOT

@cython.final
cdef class Inherited:
    cdef object anchors
    cdef double[::1] origins, pattern
    cdef double[:, ::1] limits, filters
    cdef float[:, ::1] patterns, gains
    cdef Py_ssize_t count, recent
    cdef long run

    cpdef int recognise(self, Table readings) noexcept
    @cython.locals(run=double)
    cdef void smooth(self, Py_ssize_t j, double x) noexcept
    @cython.locals(total=double, peak=double)
    cdef bint resonates(self, Py_ssize_t anchor) noexcept
