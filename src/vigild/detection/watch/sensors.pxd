cimport cython

from vigild.detection.clock cimport Clock
from vigild.detection.tables cimport Reading, Rule, Sensor, Symptom

cdef int WORKING, MISSING, STUCK, GONE, LEAST_READINGS, LEAST_MISSING, LEAST_REPEATS
cdef double LEAST_SECONDS, NOISY

@cython.final
cdef class Sensors:
    cdef readonly Sensor[::1] table
    cdef readonly int failing
    cdef long newest
    cdef double overstay, patience

    @cython.locals(failed=bint)
    cdef bint watch(self, Reading[::1] readings, Symptom[::1] symptoms, Rule[::1] rules, Clock clock, bint judging) noexcept
    cdef void trust(self, Reading[::1] readings) noexcept
    @cython.locals(its=Sensor, noisy=bint)
    cdef inline void take(self, Py_ssize_t j, bint changed, bint has_symptom, bint judging, double spacing) noexcept
    @cython.locals(its=Sensor, renamed=bint)
    cdef void miss(self, Py_ssize_t j, Clock clock, bint judging, bint ignored) noexcept
