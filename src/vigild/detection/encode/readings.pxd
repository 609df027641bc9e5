cimport cython

from vigild.art.lanes cimport lanes, summed_lanes
from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Reading, Rule, Scale

cdef double LARGEST, BRIEF

@cython.final
cdef class Readings:
    cdef readonly Table table
    cdef Reading columns

    cdef void read(self, const double[::1] sample, Rule rules, Scale scales) noexcept
    @cython.locals(suspects=double)
    cdef summed_lanes sift(self, Reading its, Rule rules, Scale scales) noexcept
    cdef lanes take(self, Reading its, Rule rules, Scale scales) noexcept
    cdef bint is_error_code(self, Py_ssize_t j, double x, bint far, bint above) noexcept

cdef bint is_far(double x, double low, double high) noexcept
