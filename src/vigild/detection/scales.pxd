cimport cython

cdef int BLOCKS, HIGHS, LOWS, FLOOR, CEILING, RANGE
cdef double DAY, NOTHING, UNBOUNDED, USUAL, RARE, BULK, LEEWAY, QUIET

@cython.final
cdef class Scales:
    cdef public float[:, ::1] extremes
    cdef public double[:, ::1] moments
    cdef public double peaks[16]
    cdef public long block, length, filled, count
    cdef public double opened
    cdef double sorted[16]
    cdef int used
    cdef double usual, within, lowest, low

    @cython.locals(gap=double, rate=double)
    cpdef void note(self, const float[::1] pattern, bint strange) noexcept
    cdef inline void stretch(self, long block, Py_ssize_t i, float value) noexcept
    cpdef bint is_due(self, double elapsed) noexcept
    cdef void note_distance(self, double distance) noexcept
    cpdef void forget_distances(self) noexcept
    cdef void insert(self, double value) noexcept
    @cython.locals(block=long)
    cdef void sort_blocks(self, int i, double high, double low) noexcept
    @cython.locals(below=int, above=int)
    cdef double quantile(self, double share) noexcept
    @cython.locals(usual=double, full=double, width=double, bulk=double)
    cdef double survey(self, int i, int side) noexcept
    cpdef double quiet_peak(self) noexcept
    cdef double adopt(self, int i) noexcept
