cimport cython

from vigild.art.lanes cimport lanes
from vigild.art.predictors.predictor cimport Predictor

cdef class TimeDelay(Predictor):
    cdef double[::1] steps

    cpdef void predict(self, const double[:, ::1] inputs, double[::1] outputs) noexcept
    cpdef void learn(self, const double[:, ::1] inputs, const double[::1] errors) noexcept
    cdef lanes weigh(self, const double[:, ::1] inputs, double[::1] outputs) noexcept
    @cython.locals(total=double)
    cdef inline void sum_up(self, const double[:, ::1] inputs, double[::1] outputs, Py_ssize_t count) noexcept
    cdef lanes descend(self, const double[:, ::1] inputs, const double[::1] errors) noexcept
    @cython.locals(norm=double)
    cdef inline void size_steps(self, const double[:, ::1] inputs, const double[::1] errors, Py_ssize_t count) noexcept
