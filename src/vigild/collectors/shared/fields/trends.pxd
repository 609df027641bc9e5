cimport cython

@cython.no_gc
cdef class Trend:
    cdef readonly object kind
    cdef readonly double last
    cdef double first, since, heard
    cdef long needed, rises, rises_at_reset, rests, trust, trial
    cdef object recent

    cpdef object follow(self, double value, double time)
