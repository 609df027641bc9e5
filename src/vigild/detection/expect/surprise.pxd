cimport cython

from vigild.art.lanes cimport lanes, summed_lanes
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.expect.bands cimport Bands
from vigild.detection.expect.evidence cimport Evidence
from vigild.detection.tables cimport Error, Forecast, Reading, Rule, Scale, Sensor, Surprise, Symptom

cdef float ONE, LARGEST, TINY, ENDLESS, UNSCALED, FLIPPED, STIRRED, ABRUPT, PLAIN_JUMP, UNHEARD_OF, SLOW_SAMPLES

@cython.final
cdef class Surprises:
    cdef readonly Table table, error_table
    cdef Surprise columns
    cdef Error errors
    cdef readonly Evidence evidence
    cdef readonly double score, jumps, furthest, longest_run
    cdef float sudden_rate, slow_rate, rough_rate, level_rate, margin
    cdef double score_rate, mean, far
    cdef int lasting, calm
    cdef bint has_least

    @cython.locals(flag=bint)
    cdef void measure(
        self, Reading readings, Sensor sensors, Forecast forecasts, Scale scales, Bands bands,
        Symptom symptoms, Rule rules, Clock clock,
    ) noexcept
    @cython.locals(root=float, step=float, x=float, error=float, offset=float, reach=float)
    cdef lanes follow_errors(
        self, Surprise its, Error errors, Reading readings, Sensor sensors, Forecast forecasts, Scale scales,
        Symptom symptoms,
    ) noexcept
    @cython.locals(counts=float, up=float, down=float)
    cdef lanes compare(
        self, Surprise its, Error errors, Sensor sensors, Scale scales, Error ups, Error downs, Rule rules
    ) noexcept
    cdef bint is_afresh(self, Forecast forecasts) noexcept
    @cython.locals(most=float)
    cdef void spare_ordinary(self, Surprise its, Reading readings, Scale scales) noexcept
    @cython.locals(expected=float, named=float)
    cdef summed_lanes find_least(self, Surprise its, Reading readings, Forecast forecasts, Rule rules) noexcept
    @cython.locals(calm=bint, least_beyond=float, outsiders=float, jumps=float, matters=float, strength=float, excess=float, beyond=float)
    cdef summed_lanes place(
        self, Surprise its, Reading readings, Forecast forecasts, Scale scales, Symptom symptoms, float passed
    ) noexcept
    cdef void follow_run(self, Py_ssize_t j, double width, bint flag, bint after_gap, double doubt, double spacing) noexcept
    cdef float size_of(self, Py_ssize_t j, int band, Bands bands) noexcept
    cdef double weigh(self, Scale scales) noexcept
    cpdef void calm_down(self, Py_ssize_t j)

cdef float size(float error, float up, float down) noexcept
