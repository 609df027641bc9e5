cdef class Predictor:
    cdef readonly Py_ssize_t inputs, series
    cdef public double rate
    cdef readonly object blank
    cdef public double[:, ::1] weights

    cpdef void predict(self, const double[:, ::1] inputs, double[::1] outputs) noexcept
    cpdef void learn(self, const double[:, ::1] inputs, const double[::1] errors) noexcept
    cdef double output(self, Py_ssize_t j, const double[:, ::1] inputs) noexcept
    cdef void adjust(self, Py_ssize_t j, const double[:, ::1] inputs, double error) noexcept
