cimport cython

cdef double NAN

@cython.final
cdef class Features:
    cdef public list names, columns
    cdef public double[::1] sample
    cdef dict index
    cdef tuple ignore

    @cython.locals(j=Py_ssize_t, number=double, late=list)
    cpdef bint read(self, dict values) except -1
    cpdef list column_names(self, Py_ssize_t count)
