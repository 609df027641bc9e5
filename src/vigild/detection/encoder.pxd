cimport cython
from vigild.art.tuning cimport T

cdef packed struct Filter:
    double origin
    double slow
    double fast
    double base
    double spread
    double step
    double envelope
    double quantum
    long run
    long seen

cdef double LARGEST, TINY
cdef long MATURE

@cython.final
cdef class Encoder:
    cdef public Filter[::1] filters
    cdef public double[::1] values
    cdef public float[:, ::1] pattern
    cdef public bint changed
    cdef public int missing

    @cython.locals(x=double, step=double, reach=double, share=double, before=double, fast=double, slow=double, base=double, spread=double)
    cpdef void encode(self, const double[::1] sample) noexcept
