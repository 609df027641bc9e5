cimport cython

@cython.no_gc
cdef class Recent:
    cdef readonly long long count
    cdef Py_ssize_t _width
    cdef object _origins, _outlooks, _times

    cpdef add(self, object time, object outlook)
