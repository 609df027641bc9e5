cimport cython

ctypedef float* restrict Column
ctypedef double* restrict ExactColumn

cdef size_t WIDEST

@cython.final
cdef class Table:
    cdef readonly Py_ssize_t size, places
    cdef Py_ssize_t start
    cdef object blank
    cdef bytearray room
    cdef float** addresses

    cdef void* columns(self) noexcept
    cdef float* column(self, Py_ssize_t field) noexcept
    @cython.locals(room=cython.p_float, field=Py_ssize_t, offset=Py_ssize_t, slack=Py_ssize_t)
    cdef void allot(self, Py_ssize_t count)
