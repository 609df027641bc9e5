cimport cython

cdef double NAN

@cython.final
cdef class Features:
    cdef public list names, columns
    cdef public double[::1] sample
    cdef dict index
    cdef tuple ignore

    @cython.locals(late=list, names=list, direct=bint)
    cpdef bint read(self, object values) except -1
    @cython.locals(j=Py_ssize_t, number=double)
    cdef void put(self, object name, object value, list late)
    cpdef list column_names(self, Py_ssize_t count)
