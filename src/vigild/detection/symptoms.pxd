cimport cython

from vigild.detection.clock cimport Clock
from vigild.detection.expect.evidence cimport Evidence
from vigild.detection.tables cimport Scale, Surprise, Symptom

cdef int IDLE, REPORTED, EXCUSED, DRIFT, GROWN, BLIPS
cdef double GROWING, DUST

@cython.final
cdef class Symptoms:
    cdef readonly Symptom[::1] table
    cdef readonly Evidence evidence
    cdef readonly int active, reported, showing, overdue
    cdef double away, growth, threshold, patience, blip, clear, first_days
    cdef int calm

    @cython.locals(off=bint, drifted=bint, stayed=bint, its=Symptom, spells=list)
    cdef list follow(self, Surprise[::1] surprises, double[:, ::1] errors, Scale[::1] scales, Clock clock, long category, bint may_stay, bint warm)
    @cython.locals(its=Symptom)
    cdef bint is_faulty(self, Py_ssize_t j, Clock clock) noexcept
    cdef void show(self, Py_ssize_t j, double offset, Clock clock, long category) noexcept
    cdef bint is_news(self, Py_ssize_t j, Surprise surprise) noexcept
    @cython.locals(told=bint)
    cpdef double news(self, Surprise[::1] surprises, Scale[::1] scales) noexcept
    cpdef list culprits(self, Surprise[::1] surprises)
    cdef void report(self, Py_ssize_t j, Surprise surprise, Clock clock, long category) noexcept
    cpdef void excuse(self, Py_ssize_t j, double offset, double limit, double until, Clock clock, long category) noexcept
    cpdef void hold(self, Py_ssize_t j) noexcept
    cdef void begin(self, Py_ssize_t j, int state, double offset, Clock clock, long category) noexcept
    cpdef void set_state(self, Py_ssize_t j, int state) noexcept
    cpdef void remember_range(self, Py_ssize_t j, double low, double high) noexcept
