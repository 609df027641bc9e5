cdef class Match:
    cdef public double[:, ::1] weights
    cdef readonly double near

    cpdef bint present(self, const double[::1] pattern) noexcept
    cpdef double fit(self, int node, double vigilance) noexcept
    cpdef void adapt(self, int node, double vigilance) noexcept
    cpdef void create(self, int node)
    cdef bint holds(self, int node) noexcept
    cdef int first_holder(self, const int* nodes, int count) noexcept
    cdef bint overlap(self, int node, int other) noexcept
