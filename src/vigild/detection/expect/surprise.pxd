cimport cython

from vigild.detection.expect.evidence cimport Evidence
from vigild.detection.tables cimport Band, Forecast, Reading, Rule, Scale, Sensor, Surprise, Symptom

cdef int SUDDEN, SUSTAINED, DRIFT, ROUGH
cdef double TINY, UNSCALED, FLIPPED, ABRUPT, SLOW_SAMPLES

@cython.final
cdef class Surprises:
    cdef readonly Surprise[::1] table
    cdef readonly double[:, ::1] errors
    cdef readonly Evidence evidence
    cdef readonly double score, strongest
    cdef readonly long longest_run
    cdef double rates[4]
    cdef double level_rate, score_rate, margin, mean
    cdef int lasting, flag_lasting

    @cython.locals(forecast=Forecast, scale=Scale, matters=bint)
    cdef void measure(
        self, Reading[::1] readings, Sensor[::1] sensors, Forecast[::1] forecasts, Scale[::1] scales,
        Band[:, ::1] bands, Symptom[::1] symptoms, Rule[::1] rules, double spacing,
    ) noexcept
    cdef inline void follow_errors(
        self, Py_ssize_t j, double x, double step, Forecast forecast, Scale scale, bint held
    ) noexcept
    @cython.locals(band=int, strength=double, excess=double)
    cdef inline void compare(self, Py_ssize_t j, Band[:, ::1] bands, int side) noexcept
    cdef inline void follow_range(self, Py_ssize_t j, double x, Scale scale, bint counted, bint after_gap) noexcept
    cdef double weigh(self, Scale[::1] scales) noexcept
    cpdef void calm_down(self, Py_ssize_t j)
