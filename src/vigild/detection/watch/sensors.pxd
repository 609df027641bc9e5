cimport cython

from vigild.art.lanes cimport summed_lanes
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Reading, Rule, Sensor, Symptom

cdef float ENDLESS, MISSING, STUCK, GONE, LEAST_READINGS, LEAST_MISSING, LEAST_REPEATS, LEAST_SECONDS, NOISY

@cython.final
cdef class Sensors:
    cdef readonly Table table
    cdef Sensor columns
    cdef readonly int failing
    cdef long newest
    cdef bint doubtful
    cdef double overstay, patience

    @cython.locals(failed=bint)
    cdef bint watch(self, Reading readings, Symptom symptoms, Rule rules, Clock clock, bint judging) noexcept
    cdef void trust(self, Reading readings) noexcept
    @cython.locals(frozen=bint, doubtful=float, failure=float, repeats=float)
    cdef summed_lanes count(self, Sensor its, Reading readings, float least_readings) noexcept
    @cython.locals(enough=bint)
    cdef void judge_repeats(self, Py_ssize_t j, Clock clock, bint has_symptom) noexcept
    @cython.locals(enough=bint, known=bint, renamed=bint)
    cdef void judge_absence(self, Py_ssize_t j, Clock clock) noexcept

cdef float longest(float usual, float run, float failure, float ended) noexcept
