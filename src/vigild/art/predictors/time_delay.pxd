cimport cython

from vigild.art.predictors.predictor cimport Predictor

cdef class TimeDelay(Predictor):
    @cython.locals(output=double)
    cpdef double predict(self, Py_ssize_t j, const double[::1] inputs) noexcept
    cpdef void learn(self, Py_ssize_t j, const double[::1] inputs, double error) noexcept
