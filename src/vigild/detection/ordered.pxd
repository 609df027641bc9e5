cimport cython

from vigild.art.lanes cimport lanes

cdef float ENDLESS, NAN
cdef int SIDES

ctypedef float[10] Block  # SIDES

@cython.final
cdef class Ordered:
    cdef float[25][24] values
    cdef float[24][24] coming
    cdef int[24] counts

    cdef void clear(self) noexcept
    @cython.locals(place=long)
    cdef void add(self, double value) noexcept
    @cython.locals(place=long, column=int)
    cdef lanes take(self, Block* blocks, long count, long kept) noexcept
    @cython.locals(place=long, column=int, value=float)
    cdef lanes sort(self, long rows, long kept) noexcept
    cdef inline void insert(self, long place, long column, float value) noexcept
    cdef double quantile(self, double share, long column=*) noexcept
    cdef double runner_up(self, long column) noexcept
