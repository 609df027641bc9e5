cimport cython

from vigild.art.tables cimport start_of
from vigild.art.lanes cimport lanes
from vigild.detection.columns cimport Table
from vigild.detection.ordered cimport Ordered
from vigild.detection.tables cimport Forecast, Hourly

cdef float NAN, ONE, TINY
cdef double HOUR, MOST_STEPS, HEADROOM
cdef Ordered ordered
cdef short NONE
cdef long HOURS

ctypedef short* Steps

@cython.final
cdef class Rhythm:
    cdef object array
    cdef Steps history
    cdef bint begun
    cdef Table table
    cdef Hourly columns
    cdef long hour, place
    cdef int days

    cdef void hold(self, object history)
    @cython.locals(hour=long, follows=bint)
    cdef bint advance(self, double time, double spacing) except -1
    cdef lanes interpolate(self, Hourly its, float from_middle) noexcept
    cdef lanes note(self, Hourly its, Forecast forecasts) noexcept
    cdef void close_hour(self)
    @cython.locals(before=double, largest=double, place=Py_ssize_t)
    cdef void keep(self, Py_ssize_t j, double offset) noexcept
    cdef void open_hour(self, long hour, bint follows) noexcept
    @cython.locals(steps=short)
    cdef double past(self, Py_ssize_t j, long hours_on) noexcept
    @cython.locals(total=long, ago=long, steps=short)
    cdef double mean(self, Py_ssize_t j, long hours_ago, long span) noexcept
    @cython.locals(total=long, run=long, ago=long)
    cdef void write_means(self, Py_ssize_t j, long span, double* means) noexcept
    cdef inline double in_units(self, Py_ssize_t j, long steps, long hours) noexcept
    cdef inline short steps(self, Py_ssize_t j, long hours_ago) noexcept
    @cython.locals(start=Py_ssize_t, column=Py_ssize_t, day=long)
    cdef void write_levels(self, float* levels, long hours_on) noexcept
    cdef double level(self, Py_ssize_t j, long hours_on, double daily) noexcept

cdef short whole(double steps) noexcept
