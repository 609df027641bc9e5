cimport cython

from vigild.detection.expect.rhythm cimport Rhythm
from vigild.detection.ordered cimport Ordered
from vigild.detection.tables cimport Rule, Scale, Surprise

cdef int SPAN, LEAST_DAYS
cdef double MOST_DAYS, CLEAR, PROMINENT, LEFT, LIKE_CLOCKWORK, LOW, NAN
cdef Ordered ordered

@cython.final
cdef class Absences:
    @cython.locals(found=list, idle=bint)
    cdef list watch(self, Rhythm rhythm, Surprise surprises, Scale scales, Rule rules)
    cdef double mean(self, Rhythm rhythm, Py_ssize_t j, int days_ago) noexcept
    @cython.locals(clear=bint, stopped=bint, until_now=bint)
    cdef double missed(self, Rhythm rhythm, Py_ssize_t j, double now, double wander) noexcept
    cdef double quietest(self, Rhythm rhythm, Py_ssize_t j, int days_ago) noexcept
