cimport cython

from vigild.detection.drift cimport Drift
from vigild.detection.encoder cimport Encoder
from vigild.detection.memory cimport Memory
from vigild.detection.scales cimport Scales

cdef packed struct Trait:
    signed char side
    signed char ignored
    signed char mature
    signed char still

cdef double NOTHING, SLOW, FAST, CHANGE, SPREAD, WANDER, OF_LEVEL, MARGIN, NOISE_MARGIN, STEP, LIMIT, DOUBT

@cython.final
cdef class Calibration:
    cdef Encoder encoder
    cdef Scales scales
    cdef Drift drift
    cdef public Trait[::1] traits
    cdef public double sensitivity, doubt
    cdef double noisiness, least
    cdef int counted

    cdef double wander(self, double change) noexcept
    @cython.locals(count=int, side=int, slow=double, fast=double, change=double, spread=double, level=double, quantum=double, floor=double, counts=bint)
    cdef void weigh(self, int j, float[::1] gain, Memory memory) noexcept
    @cython.locals(gain=float[::1], j=int, i=int, radius=double)
    cpdef void refresh(self, Memory memory, long samples, double least_share=*)
    cdef double limit(self) noexcept
