cimport cython

from vigild.art.lanes cimport lanes, summed_lanes
from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Reading, Rule, Scale

cdef double NAN, LARGEST, BRIEF
cdef float ONE

@cython.final
cdef class Readings:
    cdef readonly Table table
    cdef Reading columns
    cdef bint has_sides

    cdef double move_origin(self, Py_ssize_t j, float local) noexcept
    cdef lanes give(self, const double* row, const int* columns, bint in_order) noexcept
    cdef void read(self, Rule rules, Scale scales) noexcept
    @cython.locals(far=bint, valid=float, suspect=float, suspects=float)
    cdef summed_lanes sift(self, Reading its, Rule rules, Scale scales) noexcept
    @cython.locals(change=float, beside_flag=float, x=double)
    cdef lanes take(self, Reading its) noexcept
    @cython.locals(free=float, local=float, named=float)
    cdef summed_lanes drop_harmless(self, Reading its, Rule rules, Scale scales) noexcept
    @cython.locals(local=float, before=float)
    cdef lanes place(self, Reading its) noexcept
    cdef bint is_error_code(self, Py_ssize_t j, double x, bint far, bint above) noexcept

cdef bint is_far(float x, float low, float high) noexcept
