cimport cython

from vigild.detection.tables cimport Cycle, Reading, Scale, Symptom

cdef double NEAR, REGULAR, MOST_BETWEEN, LEAST_DUTY, LEAST_STAY, MEMORY
cdef int LEAST_TURNS

@cython.final
cdef class Cycles:
    cdef readonly Cycle[::1] table
    cdef readonly int stopped
    cdef double overstay, patience

    cdef bint watch(self, Reading[::1] readings, Scale[::1] scales, Symptom[::1] symptoms, double passed, bint judging) noexcept
    @cython.locals(its=Cycle, near=bint)
    cdef inline void follow(self, Py_ssize_t j, double x, double passed, bint judging) noexcept
    @cython.locals(its=Cycle, regular=bint)
    cdef inline bint is_cycling(self, Py_ssize_t j) noexcept
