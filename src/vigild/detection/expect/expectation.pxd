cimport cython

from vigild.art.lanes cimport lanes
from vigild.art.predictors.predictor cimport Predictor
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.expect.rhythm cimport Rhythm
from vigild.detection.tables cimport Forecast, Hourly, Input, Reading, Scale, Sensor, Symptom

cdef double TINY, DUST, ENDLESS, NAN, STUCK, SHORTEST_LEVEL

@cython.final
cdef class Expectation:
    cdef readonly Table table
    cdef Table inputs
    cdef Forecast columns
    cdef readonly Rhythm rhythm
    cdef Predictor predictor
    cdef double[:, ::1] delayed, input_rows
    cdef double[::1] outputs
    cdef int horizon, turn
    cdef double lag_rate, learning_rate, level_rate

    cdef bint forecast(self, Reading readings, Scale scales, Symptom symptoms, Clock clock, bint learning) except -1
    @cython.locals(first=bint, begins=bint)
    cdef lanes follow_rhythm(self, Forecast its, Reading readings, Hourly hourly, Symptom symptoms) noexcept
    @cython.locals(horizon=double, returned=bint, delayed=double, fast=double, middle=double, slow=double)
    cdef lanes follow_values(
        self, Forecast its, Input inputs, Reading readings, Scale scales, Symptom symptoms
    ) noexcept
    @cython.locals(learns=bint)
    cdef lanes correct(self, Forecast its, Reading readings, Scale scales, Symptom symptoms, double learning) noexcept
    cdef void learn(self, Reading readings, Sensor sensors, Scale scales, Symptom symptoms, double passed) noexcept
    cdef lanes follow_level(
        self, Forecast its, Reading readings, Sensor sensors, Scale scales, Symptom symptoms, double rate
    ) noexcept
    cpdef void accept(self, Py_ssize_t j, double shift, bint far)
