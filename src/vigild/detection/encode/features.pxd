cimport cython

from vigild.art.tables cimport start_of

cdef double NAN

ctypedef double* Sample

@cython.final
cdef class Features:
    cdef public list names, columns
    cdef readonly object array
    cdef Sample sample
    cdef dict index
    cdef tuple ignore
    cdef bint direct

    cdef void keep(self, object sample)
    @cython.locals(j=Py_ssize_t, late=list, names=list, tried=bint)
    cpdef bint read(self, object values) except -1
    @cython.locals(j=Py_ssize_t, number=double)
    cdef object put(self, object name, object value, list late)
    cdef bint read_floats(self, list values) except -1
    cpdef list column_names(self, Py_ssize_t count)
