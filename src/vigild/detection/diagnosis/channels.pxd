cimport cython

from vigild.art.lanes cimport lanes
from vigild.detection.diagnosis.patterns cimport damp, past

cdef double KNEE, SIGNIFICANT, JUMP

@cython.final
cdef class Channels:
    cdef double[::1] mean, spread, pair, errors, row, excess
    cdef double[:, ::1] weights, noise
    cdef Py_ssize_t size

    cdef void read(self, const double[:] before, const double[:] values) noexcept
    cdef lanes predict(self) noexcept
    @cython.locals(mean=double[::1], count=double, departure=double, move=double)
    cpdef object follow(self, object window, object values)
    @cython.locals(squares=double)
    cpdef double weigh(self, const double[::1] mean, double length) noexcept
