cimport cython

from vigild.detection.clock cimport Clock
from vigild.detection.tables cimport Creep, Forecast, Rule, Scale, Symptom

cdef double DAY, LEAST_SHARE
cdef long EVERY

@cython.final
cdef class Creeps:
    cdef readonly Creep[::1] table
    cdef readonly int creeping
    cdef double ratio, patience, memory

    @cython.locals(found=bint, jumped=bint)
    cdef bint watch(
        self, Forecast[::1] forecasts, Scale[::1] scales, Symptom[::1] symptoms, Rule[::1] rules, Clock clock,
        bint judging,
    ) noexcept
    cdef bint begin(self, Py_ssize_t j, double start, double level, double way, double elapsed) noexcept
    cdef void forget(self, Py_ssize_t j) noexcept
    @cython.locals(its=Creep)
    cdef void swing(self, Py_ssize_t j, double level, double passed) noexcept
    @cython.locals(its=Creep, rises=bint, falls=bint)
    cdef void judge(self, Py_ssize_t j, double level, double least, int side, bint judging) noexcept
    @cython.locals(its=Creep, start=double, end=double)
    cdef void follow(self, Py_ssize_t j, double level, double elapsed) noexcept
