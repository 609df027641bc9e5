cimport cython

from vigild.art.lanes cimport summed_lanes
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Creep, Forecast, Reading, Rule, Scale, Surprise, Symptom

cdef double DAY
cdef float ONE, DUST, LEAST_SHARE
cdef long EVERY

@cython.final
cdef class Creeps:
    cdef readonly Table table
    cdef Creep columns
    cdef readonly int creeping
    cdef double ratio, patience, memory

    @cython.locals(found=bint)
    cdef bint watch(
        self, Reading readings, Forecast forecasts, Surprise surprises, Scale scales, Symptom symptoms,
        Rule rules, Clock clock, bint warm,
    ) noexcept
    @cython.locals(afresh=bint, count=float, ratio=float, whole=float, rise=float, fall=float, leaning=float)
    cdef summed_lanes swing(
        self, Creep its, Reading readings, Forecast forecasts, Surprise surprises, Scale scales,
        Symptom symptoms, float fading
    ) noexcept
    cdef bint begin(self, Py_ssize_t j, double start, double level, double way, double elapsed) noexcept
    cdef void forget(self, Py_ssize_t j) noexcept
    cdef void follow(self, Py_ssize_t j, double level, double elapsed) noexcept
