cimport cython

cdef packed struct Filter:
    double origin
    double slow
    double fast
    double baseline
    double spread
    double step
    double envelope
    double quantum
    long run
    long seen

cdef double LARGEST, TINY, FAST_RATE, SLOW_RATE, BASE_RATE, SPREAD_RATE, LAG, NO_QUANTUM
cdef long MATURE

@cython.final
cdef class Encoder:
    cdef public Filter[::1] filters
    cdef public double[::1] values
    cdef public float[::1] pattern
    cdef public bint changed
    cdef public int missing
    cdef public long run

    cpdef bint is_settled(self) noexcept
    cdef bint is_mature(self, int j) noexcept
    @cython.locals(x=double, step=double, reach=double, share=double, low=double, high=double, its=Filter, fast=double, slow=double, base=double, spread=double)
    cpdef void encode(self, const double[::1] sample) noexcept
