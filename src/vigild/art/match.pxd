cdef class Match:
    cdef public double[:, ::1] weights

    cpdef bint present(self, const double[::1] pattern) noexcept
    cpdef double fit(self, int node, double vigilance) noexcept
    cpdef void adapt(self, int node, double vigilance) noexcept
    cpdef void create(self, int node)
    cpdef bint holds(self, int node) noexcept
    cpdef bint overlap(self, int node, int other) noexcept
