cdef class Predictor:
    cdef readonly Py_ssize_t inputs
    cdef public double rate
    cdef readonly object blank
    cdef public double[:, ::1] weights

    cpdef double predict(self, Py_ssize_t j, const double[::1] inputs) noexcept
    cpdef void learn(self, Py_ssize_t j, const double[::1] inputs, double error) noexcept
