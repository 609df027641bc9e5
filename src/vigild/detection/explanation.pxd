cimport cython

from vigild.art.stable cimport StableTree
from vigild.detection.calibration cimport Calibration
from vigild.detection.drift cimport Drift
from vigild.detection.encoder cimport Encoder

cdef double NOTABLE

@cython.final
cdef class Explainer:
    cdef Encoder encoder
    cdef Calibration calibration
    cdef Drift drift
    cdef StableTree tree

    cdef double level(self, int j, double offset) noexcept
    cdef double expected(self, int node, int j) noexcept
    cdef double jump(self, int node, int j) noexcept
    @cython.locals(count=int, i=int, score=double, jump=double)
    cdef double score(self, int node, int j) noexcept
    @cython.locals(j=int, worst=int, highest=double)
    cdef int worst(self, int node) noexcept
    @cython.locals(j=int, gain=double, jumps=double, echoes=double)
    cdef bint is_echo(self, int node) noexcept
    @cython.locals(j=int, worst=int, found=list)
    cpdef tuple deviations(self, tuple names, int node, int leak)
