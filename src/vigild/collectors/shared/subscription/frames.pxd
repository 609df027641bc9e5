cimport cython

cdef int KIND, PUBLISH, AGAIN, QOS, RETAIN

cdef class Frames:
    cdef public object others
    cdef bytes _rest
    cdef Py_ssize_t _skip
    cdef bint _properties

    @cython.locals(data=bytes, largest=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t, body=Py_ssize_t, end=Py_ssize_t, flags=int)
    cpdef tuple feed(self, bytes chunk, object now)
    @cython.locals(start=Py_ssize_t, size=Py_ssize_t, topic_end=Py_ssize_t, number=int)
    cdef tuple _delivery(self, int flags, bytes data, Py_ssize_t body, Py_ssize_t end, object now)

@cython.locals(value=Py_ssize_t, shift=int, byte=int)
cdef (Py_ssize_t, Py_ssize_t) _integer(bytes data, Py_ssize_t start)
