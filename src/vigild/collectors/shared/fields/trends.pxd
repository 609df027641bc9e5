cdef object GAUGE
cdef long RISES_BEFORE_A_RESET, RISES_FROM_THE_START

cdef class Trend:
    cdef readonly object kind
    cdef readonly double last
    cdef double first, since, heard
    cdef long rises, rises_at_reset
    cdef short needed, rests, trust, trial
    cdef object recent

    cpdef object follow(self, double value, double time)
