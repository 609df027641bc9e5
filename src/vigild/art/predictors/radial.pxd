cimport cython

from vigild.art.predictors.predictor cimport Predictor

cdef class RadialBasis(Predictor):
    cdef Py_ssize_t units, span

    @cython.locals(output=double, squares=double, gap=double, activity=double)
    cdef double output(self, Py_ssize_t j, const double[:, ::1] inputs) noexcept
    @cython.locals(nearest=Py_ssize_t)
    cdef void adjust(self, Py_ssize_t j, const double[:, ::1] inputs, double error) noexcept
