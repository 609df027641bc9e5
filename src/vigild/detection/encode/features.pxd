cimport cython

cdef double NAN

@cython.final
cdef class Features:
    cdef public list names, columns
    cdef public double[::1] sample
    cdef dict index
    cdef tuple ignore
    cdef bint direct

    @cython.locals(late=list, names=list, tried=bint)
    cpdef bint read(self, object values) except -1
    @cython.locals(j=Py_ssize_t, number=double)
    cdef void put(self, object name, object value, list late)
    cdef bint read_floats(self, list values) except -1
    cpdef list column_names(self, Py_ssize_t count)
