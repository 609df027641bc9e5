cimport cython

from vigild.detection.tables cimport Forecast, Reading, Scale, Surprise

cdef double NOTABLE, BANDS, DUST, NAN
cdef int ROUGH

@cython.final
cdef class Explainer:
    cdef readonly tuple names
    cdef Reading[::1] readings
    cdef Forecast[::1] forecasts
    cdef Surprise[::1] surprises
    cdef double[:, ::1] errors
    cdef Scale[::1] scales

    cpdef double expected(self, Py_ssize_t j) noexcept
    cpdef double gap(self, Py_ssize_t j) noexcept
    cpdef object deviation(self, Py_ssize_t j)
    @cython.locals(found=list)
    cpdef tuple deviations(self, Py_ssize_t lead)
    @cython.locals(j=Py_ssize_t, best=Py_ssize_t)
    cpdef Py_ssize_t lead(self, list culprits) except -2
    cpdef str manner(self, Py_ssize_t j, double record_rough)
    @cython.locals(view=double[::1])
    cpdef object levels(self, bint expected)
    cpdef void outlook(self, double[:, :] into) noexcept
