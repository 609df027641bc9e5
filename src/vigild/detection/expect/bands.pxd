cimport cython

from vigild.art.tables cimport start_of
from vigild.detection.columns cimport Table
from vigild.detection.ordered cimport Ordered
from vigild.detection.tables cimport Error, Scale

cdef double TINY, FURTHEST_RECORD, RECORD_FLOOR, BURST, BURSTY, STEADY, CHANCE
cdef int SUDDEN, ROUGH, VALUE, CLEAN, REPORTED

ctypedef float[10][2] Sides  # SIDES
ctypedef Sides* Records

@cython.final
cdef class Bands:
    cdef Table up_table, down_table
    cdef Error ups, downs
    cdef object array
    cdef Records records
    cdef double quantile, floor, other_side, least_record, least_value, record_reach
    cdef double weights[5]

    cdef void keep(self, object records)
    @cython.locals(above=int, below=int)
    cdef double renew(
        self, Py_ssize_t j, int band, Scale scales, Ordered peaks, double top, double bottom, double fading,
        double caution,
    ) noexcept
    cdef double follow(
        self, Py_ssize_t j, int side, int kind, double usual, double fading, double peak, double most
    ) noexcept
    cdef inline double shared(self, double own, double other) noexcept
    @cython.locals(total=double, count=double)
    cdef double burstiness(self, Scale scales) noexcept
