cimport cython

cdef object TROUBLED, WAITING

@cython.final
cdef class Incidents:
    cdef public object next_id
    cdef readonly object open
    cdef object _growth, _phase
    cdef double _ended
    cdef bint _critical

    cpdef object follow(self, double time, bint troubled, bint showing, str remark)
    cpdef bint is_critical(self) except -1
