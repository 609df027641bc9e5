cimport cython

from vigild.detection.columns cimport Table
from vigild.detection.tables cimport Error, Forecast, Reading, Scale, Surprise

cdef double NOTABLE, BANDS, FAINT, DUST, NAN

@cython.final
cdef class Explainer:
    cdef readonly tuple names
    cdef tuple tables
    cdef Reading readings
    cdef Forecast forecasts
    cdef Surprise surprises
    cdef Error errors
    cdef Scale scales

    @cython.locals(expected=double)
    cpdef double expected(self, Py_ssize_t j) noexcept
    cpdef double gap(self, Py_ssize_t j) noexcept
    cpdef object deviation(self, Py_ssize_t j)
    @cython.locals(found=list)
    cpdef tuple deviations(self, Py_ssize_t lead)
    @cython.locals(j=Py_ssize_t, best=Py_ssize_t)
    cpdef Py_ssize_t lead(self, list culprits) except -2
    cpdef str manner(self, Py_ssize_t j, double record_rough)
    cdef double level(self, Py_ssize_t j, bint expected) noexcept
    @cython.locals(view=double[::1])
    cpdef object levels(self, bint expected)
    cdef void write_offsets(self, float* into, Py_ssize_t start) noexcept
    cpdef void outlook(self, double[:, :] into) noexcept
