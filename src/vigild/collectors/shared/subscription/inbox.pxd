cimport cython

cdef Py_ssize_t OVERHEAD

cdef class Inbox:
    cdef object _context, _groups, _waiting, _taken, _arrived, _batched, _backlog
    cdef dict _group_of, _subscribers
    cdef list _receipts
    cdef Py_ssize_t _bytes

    cdef object _group(self, bytes topic)
    cdef bint _is_repeat(self, tuple message, object number, bint again) except -1
    @cython.locals(delivery=tuple)
    cpdef _keep(self, object subscriber, list deliveries)
    cdef tuple _pop(self)

@cython.locals(topic=bytes, payload=bytes)
cdef Py_ssize_t _size(tuple message) except -1
