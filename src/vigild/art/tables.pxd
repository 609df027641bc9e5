cimport cython

@cython.locals(cells=cython.uchar[::1])
cpdef size_t start_of(object array, object kind) except? 0
