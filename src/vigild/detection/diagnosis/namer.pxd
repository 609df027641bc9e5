cimport cython

cdef double ENDLESS

@cython.final
cdef class Namer:
    cdef object _network
    cdef double[::1] weakest, strongest, reach

    cpdef void teach(self, Py_ssize_t label, object patterns, double weakest, double strongest, double reach)
    @cython.locals(view=double[::1])
    cpdef object distances(self, object pattern, double size)
    @cython.locals(best=Py_ssize_t, nearest=double)
    cpdef Py_ssize_t answer(self, const double[::1] distances, Py_ssize_t held, double leeway) noexcept
