cimport cython

from vigild.art.lanes cimport summed_lanes
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.expect.evidence cimport Evidence
from vigild.detection.tables cimport Error, News, Reading, Scale, Surprise, Symptom

cdef int IDLE, REPORTED, EXCUSED, GROWN, BLIPS
cdef double GROWING, STEP, DAY, DUST, ENDLESS
cdef float ONE

@cython.final
cdef class Symptoms:
    cdef readonly Table table
    cdef Table untold
    cdef Symptom columns
    cdef News untold_columns
    cdef readonly Evidence evidence
    cdef readonly int active, reported, showing, overdue, ripe
    cdef float clear
    cdef double away, growth, threshold, patience, blip, first_days, calm

    @cython.locals(slow=bint, off=bint, learning=bint, drifted=bint, spells=tuple)
    cdef tuple follow(
        self, Reading readings, Surprise surprises, Error errors, Scale scales, Clock clock, long category,
        bint may_stay, bint warm
    )
    @cython.locals(lasts=bint)
    cdef void measure(self, Py_ssize_t j, Surprise surprises, bint off, Clock clock) noexcept
    @cython.locals(near=bint, still=bint)
    cdef bint is_gauge(self, Py_ssize_t j, double offset, double origin, Scale scales) noexcept
    cdef bint is_faulty(self, Py_ssize_t j, Clock clock) noexcept
    cdef void show(self, Py_ssize_t j, double offset, Clock clock, long category) noexcept
    @cython.locals(excused=bint, stayed=bint)
    cdef object end(self, Py_ssize_t j)
    @cython.locals(outward=bint, growth=float, reported=float, outsiders=float)
    cdef summed_lanes sift(self, Symptom its, News untold, Surprise surprises, Error errors) noexcept
    cdef double news(self, Surprise surprises, Error errors, Scale scales) noexcept
    cdef list culprits(self, Surprise surprises, Error errors)
    cdef void report(self, Py_ssize_t j, Surprise surprises, Clock clock, long category) noexcept
    cdef void excuse(self, Py_ssize_t j, double offset, double limit, double until, Clock clock, long category) noexcept
    @cython.locals(began=double)
    cdef void doubt(self, Py_ssize_t j, Surprise surprises, Clock clock, double wait, long category) noexcept
    cdef void hold(self, Py_ssize_t j) noexcept
    cdef void begin(self, Py_ssize_t j, int state, double offset, Clock clock, long category) noexcept
    cpdef void set_state(self, Py_ssize_t j, int state) noexcept
    cdef bint is_older(self, Py_ssize_t j, double sample) noexcept
    cdef double newest(self, double until) noexcept
    cdef bint has_excused(self) noexcept
    cdef void note_trouble(self, Py_ssize_t j, double time) noexcept
    cdef void remember_range(self, Py_ssize_t j, double low, double high) noexcept
