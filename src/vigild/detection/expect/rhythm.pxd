cimport cython

from vigild.art.lanes cimport lanes
from vigild.detection.columns cimport Table
from vigild.detection.ordered cimport Ordered
from vigild.detection.tables cimport Forecast, Hourly

cdef float NAN, ONE, TINY
cdef double HOUR, MOST_STEPS, HEADROOM
cdef Ordered ordered
cdef short NONE
cdef long HOURS

@cython.final
cdef class Rhythm:
    cdef short[:, ::1] history
    cdef Table table
    cdef Hourly columns
    cdef long hour, place
    cdef int days

    @cython.locals(hour=long, follows=bint)
    cdef bint advance(self, double time, double spacing) except -1
    cdef lanes interpolate(self, Hourly its, float from_middle) noexcept
    cdef lanes note(self, Hourly its, Forecast forecasts) noexcept
    cdef void close_hour(self)
    @cython.locals(before=double, largest=double, place=long)
    cdef void keep(self, Py_ssize_t j, double offset) noexcept
    cdef void open_hour(self, long hour, bint follows) noexcept
    cdef double past(self, Py_ssize_t j, long hours_on) noexcept
    @cython.locals(total=long, place=long, steps=short)
    cdef double mean(self, Py_ssize_t j, long hours_ago, long span) noexcept
    cdef double level(self, Py_ssize_t j, long hours_on) noexcept

cdef short whole(double steps) noexcept
