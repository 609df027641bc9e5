cimport cython

cdef double FINEST

cdef class Records:
    cdef bytes _latest, _older
    cdef long _highest

    cpdef put(self, long slot, object category, double score)

cdef class Timeline:
    cdef tuple _records
    cdef object _category
    cdef double _score, _slot

    @cython.locals(slot=double)
    cpdef add(self, double time, object category, double score)
    @cython.locals(records=Records, width=long, score=double)
    cdef _flush(self)
