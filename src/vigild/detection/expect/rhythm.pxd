cimport cython

from vigild.detection.ordered cimport Ordered

cdef double HOUR, NAN
cdef long HOURS
cdef int LAST, THIS, NEXT, TOTAL, COUNT, ORIGIN

@cython.final
cdef class Rhythm:
    cdef float[:, ::1] history
    cdef double[:, ::1] now
    cdef long hour
    cdef int days, side
    cdef double share
    cdef Ordered ordered

    @cython.locals(hour=long, follows=bint)
    cdef bint advance(self, double time, double spacing) except -1
    cdef void close_hour(self, Py_ssize_t j)
    cdef inline long place(self, long hours_on) noexcept
    cdef double past(self, Py_ssize_t j, long hours_on) noexcept
    cdef double level(self, Py_ssize_t j, long hours_on) noexcept
    @cython.locals(level=double)
    cdef double at(self, Py_ssize_t j) noexcept
    cdef void note(self, Py_ssize_t j, double value) noexcept
