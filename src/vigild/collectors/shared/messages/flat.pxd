cpdef bint is_flat(dict document) except -1
