cimport cython

from vigild.art.lanes cimport lanes

cdef float ENDLESS, NAN

@cython.final
cdef class Ordered:
    cdef float[:, ::1] values
    cdef long count

    cdef void clear(self) noexcept
    @cython.locals(place=long)
    cdef void add(self, double value) noexcept
    @cython.locals(place=long)
    cdef lanes take(self, float[:, :, ::1] tables, Py_ssize_t j, long count, long kept) noexcept
    cdef inline void insert(self, long place, long column, float value) noexcept
    cdef double quantile(self, double share, long column=*) noexcept
    cdef double runner_up(self, long column) noexcept
