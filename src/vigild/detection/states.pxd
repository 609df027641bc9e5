cimport cython

from vigild.art.boxes cimport Boxes
from vigild.art.tree cimport Tree
from vigild.detection.tables cimport Category, Reading, Rule, Scale

cdef int FAMILY, CATEGORY, VARIANT
cdef double NAN

@cython.final
cdef class States:
    cdef readonly Boxes boxes
    cdef readonly Tree tree
    cdef readonly Category[::1] table
    cdef readonly double[:, ::1] typical
    cdef readonly int slot, home
    cdef readonly long misses
    cdef public long next_id
    cdef double[::1] pattern
    cdef int capacity, node, visited

    cpdef bint calibrate(self, Scale[::1] scales) noexcept
    cpdef bint has_ranges(self) noexcept
    @cython.locals(known=bint)
    cdef int match(self, Reading[::1] readings, Rule[::1] rules) noexcept
    cpdef bint is_akin(self, int slot) noexcept
    cpdef void join(self, int slot) noexcept
    cdef void inherit(self, int slot) noexcept
    cdef void learn(self)
    cdef void visit(self, Reading[::1] readings, double time, bint at_home) noexcept
    cpdef int count(self) noexcept
    cpdef long id_of(self, int slot) noexcept
    cpdef bint is_routine(self, int slot) noexcept
    cpdef void set_routine(self, int slot, bint routine) noexcept
