from vigild.art.predictors.perceptron cimport Perceptron

cdef class Jordan(Perceptron):
    cdef void remember(self, Py_ssize_t j) noexcept
