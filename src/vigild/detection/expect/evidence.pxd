cimport cython


@cython.final
cdef class Evidence:
    cdef double cap, least_cap, record_cap, cap_share, threshold, band_crowd, record_crowd, features, strengths, excesses, furthest
    cdef public double gain

    cpdef void clear(self) noexcept
    cdef void add(self, double strength, double excess) noexcept
    cdef void add_outsider(self, double outside) noexcept
    cdef double of_bands(self) noexcept
    cdef double of_records(self) noexcept
    cdef double score(self) noexcept
