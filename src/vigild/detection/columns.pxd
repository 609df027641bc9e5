cimport cython

ctypedef double* restrict Column

cdef size_t LINE

@cython.final
cdef class Table:
    cdef readonly Py_ssize_t size, places, fields
    cdef Py_ssize_t start
    cdef object blank, room
    cdef double* addresses[20]

    cdef void* columns(self) noexcept
    cdef double* column(self, Py_ssize_t field) noexcept
    @cython.locals(room=double[::1], field=Py_ssize_t)
    cdef void allot(self, Py_ssize_t count)
