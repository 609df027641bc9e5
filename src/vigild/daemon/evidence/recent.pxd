cimport cython

cdef Py_ssize_t VALUE, EXPECTED, BAND

@cython.final
@cython.no_gc
cdef class Recent:
    cdef readonly long long count
    cdef readonly Py_ssize_t width
    cdef list _origins
    cdef float[:, :, ::1] _cells
    cdef double[30] _times  # LEAD
    cdef object _outlooks

    @cython.locals(place=Py_ssize_t, more=Py_ssize_t, j=Py_ssize_t, origin=double)
    cpdef add(self, double time, const double[:, :] outlook)
    @cython.locals(j=Py_ssize_t)
    cdef _move_origins(self, const double[:, :] outlook)
    @cython.locals(cells=double[:, ::1], kept=Py_ssize_t, number=cython.longlong, place=Py_ssize_t, origin=double)
    cpdef rows(self, Py_ssize_t column)
