cimport cython

from vigild.art.lanes cimport summed_lanes
from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Cycle, Reading, Scale, Symptom

cdef float ONE, TINY, NEAR, MOST_BETWEEN, LEAST_DUTY, LEAST_TURNS
cdef double REGULAR, LOPSIDED, ASTRAY, LEAST_STAY, SHORTEST_STAY, LONGEST_STAY, MEMORY
cdef long YOUTH, EVERY

@cython.final
cdef class Cycles:
    cdef readonly Table table
    cdef Cycle columns
    cdef readonly int stopped
    cdef double overstay, patience
    cdef tuple followed

    cdef void accept(self, Py_ssize_t j, double shift) noexcept
    @cython.locals(due=bint, j=Py_ssize_t)
    cdef bint watch(self, Reading readings, Scale scales, Symptom symptoms, Clock clock, bint judging) noexcept
    @cython.locals(learns=float, offset=float, followed=float, changes=float)
    cdef summed_lanes measure(
        self, Cycle its, Reading readings, Scale scales, Symptom symptoms, float least_rate
    ) noexcept
    cdef void list_followed(self) noexcept
    cdef inline void follow(self, Py_ssize_t j, float level, float passed, bint judging) noexcept
    cdef bint is_astray(self, Py_ssize_t j, float level) noexcept
    @cython.locals(regular=bint, aliased=bint, cycling=bint)
    cdef void turn(self, Py_ssize_t j, double longest, double passed) noexcept

cdef bint counts(Cycle its, Reading readings, Symptom symptoms, Py_ssize_t j) noexcept
cdef bint has_two_levels(float between, float duty) noexcept
