cimport cython

from vigild.art.lanes cimport summed_lanes
from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Cycle, Reading, Scale, Symptom

cdef double TINY, NEAR, REGULAR, LOPSIDED, MOST_BETWEEN, LEAST_DUTY, LEAST_STAY, SHORTEST_STAY, LONGEST_STAY, MEMORY, LEAST_TURNS

@cython.final
cdef class Cycles:
    cdef readonly Table table
    cdef Cycle columns
    cdef readonly int stopped
    cdef double overstay, patience

    cdef bint watch(self, Reading readings, Scale scales, Symptom symptoms, double passed, bint judging) noexcept
    cdef summed_lanes measure(
        self, Cycle its, Reading readings, Scale scales, Symptom symptoms, double least_rate
    ) noexcept
    cdef void follow(self, Py_ssize_t j, double passed, bint judging) noexcept
    @cython.locals(regular=bint, aliased=bint, cycling=bint)
    cdef void turn(self, Py_ssize_t j, double longest, double passed) noexcept

cdef bint has_two_levels(double between, double duty) noexcept
