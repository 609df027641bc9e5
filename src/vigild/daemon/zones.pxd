cimport cython

cdef class DeviceClock:
    cdef readonly object offset
    cdef object _agreeing, _since, _skew

    @cython.locals(skew=double)
    cpdef follow(self, double time, double now)
