cimport cython

from vigild.art.tables cimport start_of
from vigild.art.lanes cimport lanes
from vigild.art.predictors.predictor cimport Predictor
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Column, Table
from vigild.detection.expect.rhythm cimport Rhythm
from vigild.detection.tables cimport Forecast, Hourly, Input, Reading, Scale, Sensor, Symptom

cdef float ONE, TINY, DUST, LARGEST, ENDLESS, NAN, STUCK, PULL, UNIT_RATE
cdef double SHORTEST_LEVEL

@cython.final
cdef class Expectation:
    cdef readonly Table table
    cdef Table inputs
    cdef Forecast columns
    cdef Input input_columns
    cdef readonly Rhythm rhythm
    cdef Predictor predictor
    cdef object ring
    cdef Column delayed
    cdef double[:, ::1] input_rows
    cdef double[::1] outputs
    cdef int horizon, turn
    cdef float lag_rate, slow_rate, rhythm_rate, learning_rate, level_rate

    cdef bint forecast(self, Reading readings, Scale scales, Symptom symptoms, Clock clock, bint learning) except -1
    @cython.locals(first=bint, begins=bint, baseline=float, rhythm=float, level_before=float)
    cdef lanes follow_rhythm(self, Forecast its, Reading readings, Hourly hourly, Symptom symptoms) noexcept
    @cython.locals(horizon=float, returned=bint, gain=double, x=float, delayed=float, fast=float, middle=float, slow=float, run=float, share=float, trend=float, pull=float, turn=float, newest=float, gap=float)
    cdef lanes follow_values(
        self, Forecast its, Input inputs, Column ring, Reading readings, Scale scales, Symptom symptoms
    ) noexcept
    @cython.locals(correction=float)
    cdef lanes correct(self, Forecast its, Input inputs) noexcept
    @cython.locals(miss=float)
    cdef lanes write_errors(self, Forecast its, Input inputs, Reading readings, Symptom symptoms) noexcept
    @cython.locals(learns=bint)
    cdef lanes follow_unit(self, Forecast its, Reading readings, Scale scales, Symptom symptoms, float learning) noexcept
    cdef void learn(self, Reading readings, Sensor sensors, Scale scales, Symptom symptoms, double passed) noexcept
    @cython.locals(x=float, step=float)
    cdef lanes follow_level(
        self, Forecast its, Reading readings, Sensor sensors, Scale scales, Symptom symptoms, float rate
    ) noexcept
    cpdef void accept(self, Py_ssize_t j, double shift, bint far)
