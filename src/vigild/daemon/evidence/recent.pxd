cimport cython

from vigild.art.tables cimport start_of

ctypedef float* Cells
cdef Py_ssize_t PLACES, VALUE, EXPECTED, BAND

@cython.final
cdef class Recent:
    cdef readonly long long count
    cdef readonly Py_ssize_t width
    cdef list _origins
    cdef Cells _cells
    cdef double[30] _times  # LEAD
    cdef object _rows

    @cython.locals(place=Py_ssize_t, more=Py_ssize_t, width=Py_ssize_t, j=Py_ssize_t, origin=double)
    cpdef add(self, double time, const double[:, :] outlook)
    @cython.locals(j=Py_ssize_t)
    cdef _move_origins(self, const double[:, :] outlook)
    @cython.locals(cells=double[:, ::1], band=double, kept=Py_ssize_t, number=cython.longlong, place=Py_ssize_t, origin=double)
    cpdef rows(self, Py_ssize_t column)
