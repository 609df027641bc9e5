cimport cython

from vigild.art.predictors.predictor cimport Predictor

cdef class Perceptron(Predictor):
    cdef Py_ssize_t units, context, span, context_at, activities_at

    cdef void remember(self, Py_ssize_t j) noexcept
    cdef inline double source(self, Py_ssize_t j, const double[:, ::1] inputs, Py_ssize_t i) noexcept
    @cython.locals(output=double, total=double, activity=double)
    cdef double output(self, Py_ssize_t j, const double[:, ::1] inputs) noexcept
    cdef void adjust(self, Py_ssize_t j, const double[:, ::1] inputs, double error) noexcept
