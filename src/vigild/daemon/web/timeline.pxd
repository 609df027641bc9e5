cimport cython

@cython.no_gc
cdef class Records:
    cdef bytes _latest, _older
    cdef object _highest

    cpdef put(self, object slot, object category, object score)

@cython.no_gc
cdef class Timeline:
    cdef tuple _records
    cdef object _category, _slot
    cdef double _score

    cpdef add(self, object time, object category, double score)
