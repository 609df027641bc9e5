cimport cython

from vigild.art.predictors.predictor cimport Predictor
from vigild.detection.clock cimport Clock
from vigild.detection.expect.rhythm cimport Rhythm
from vigild.detection.tables cimport Forecast, Reading, Scale, Symptom

cdef double TINY, SHORTEST_LEVEL

@cython.final
cdef class Expectation:
    cdef readonly Forecast[::1] table
    cdef readonly Rhythm rhythm
    cdef Predictor predictor
    cdef double[:, ::1] delayed
    cdef double[::1] inputs
    cdef int horizon, turn
    cdef double lag_rate, learning_rate, level_rate

    @cython.locals(hour_ended=bint)
    cdef bint forecast(
        self, Reading[::1] readings, Scale[::1] scales, Symptom[::1] symptoms, Clock clock, bint learning
    ) except -1
    cdef inline void follow_rhythm(self, Py_ssize_t j, double x, bint held) noexcept
    @cython.locals(its=Forecast, returned=bint)
    cdef inline void follow_values(self, Py_ssize_t j, double x, double low, double high) noexcept
    @cython.locals(its=Forecast, size=double, error=double, gain=double)
    cdef inline void predict(self, Py_ssize_t j, double x, bint learning, bint held, double width) noexcept
    cdef void learn(self, Reading[::1] readings, Scale[::1] scales, Symptom[::1] symptoms, double passed) noexcept
    cpdef void accept(self, Py_ssize_t j, double shift, bint far)
