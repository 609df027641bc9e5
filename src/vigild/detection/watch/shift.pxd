cimport cython

from vigild.art.tables cimport start_of
from vigild.detection.columns cimport ExactColumn
from vigild.detection.expect.rhythm cimport Rhythm
from vigild.detection.tables cimport Rule, Scale, Surprise

cdef int HOURS, SPAN, OWN_START, ALL
cdef double LEAST_HOURS, YOUTH, SPREADS, DAILY_MARGIN, CAP
cdef ExactColumn means, levels

@cython.final
cdef class Shifts:
    cdef double margin

    @cython.locals(suspects=list, found=list, j=Py_ssize_t, total=double)
    cdef list watch(self, Rhythm rhythm, Surprise surprises, Scale scales, Rule rules)

@cython.locals(above=bint, below=bint, day=int, days=int)
cdef bint stands_out(Rhythm rhythm, Py_ssize_t j, double margin, double side) noexcept
@cython.locals(hour=int, ago=int, total=double, count=double, all_total=double, all_count=double)
cdef double take_levels(Rhythm rhythm, Py_ssize_t j) noexcept
@cython.locals(ago=int, record=double, squares=double, count=int)
cdef double size(double now, bint daily, double margin) noexcept
