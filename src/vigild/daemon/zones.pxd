cimport cython

cdef double SLACK

cdef class DeviceClock:
    cdef readonly object offset
    cdef long _agreeing
    cdef double _since, _skew

    @cython.locals(skew=double)
    cpdef follow(self, double time, double now)
