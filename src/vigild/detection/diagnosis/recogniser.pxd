cimport cython

from vigild.art.sfam cimport SFAM
from vigild.detection.diagnosis.window cimport Window

cdef double HOLD, VOTES_LAST, DISTINCT, NEARLY_CALM
cdef int CALM_LENGTH, SEARCH_EVERY, CALM_EVERY
cdef int WEAKEST, WEAKEST_IF_FAMILIAR, STRONGEST, PATIENCE, FURTHEST, ACTIVATION, DISTANCE, VOTES


@cython.final
cdef class Recogniser:
    cdef object scales
    cdef Window window
    cdef SFAM network
    cdef double[:, ::1] habits, tallies
    cdef double distance
    cdef long label
    cdef int jumps, wait, stood, since_vote
    cdef bint lasting

    cdef void restart(self) noexcept
    cdef long step(self, float[::1] pair, bint familiar, bint urgent) noexcept
    @cython.locals(label=long)
    cpdef void spare(self, float[:, ::1] pairs)
    cdef bint _is_distinct(self) noexcept
    cdef bint is_calm(self) noexcept
    @cython.locals(label=long, kept=double, weight=double)
    cdef void _vote(self) noexcept
    @cython.locals(best=long, label=long, is_held=bint, fits=bint)
    cdef void _search(self, bint familiar) noexcept


@cython.locals(start=Py_ssize_t, row=Py_ssize_t)
cdef tuple _patterns(Window window, float[:, ::1] pairs)
@cython.locals(longest=long, jumps=long)
cdef long _longest_jump(Window window, float[:, ::1] pairs)
