cimport cython

from vigild.art.tables cimport start_of
from vigild.art.boxes cimport Boxes
from vigild.art.lanes cimport lanes
from vigild.art.tree cimport Tree
from vigild.detection.tables cimport Category, Reading, Rule, Scale, Surprise

cdef int FAMILY, CATEGORY, VARIANT
cdef double NAN

ctypedef Category* Categories
ctypedef double* Typical

@cython.final
cdef class States:
    cdef readonly Boxes boxes
    cdef readonly Tree tree
    cdef readonly object table_array, typical_array
    cdef Categories table
    cdef Typical typical
    cdef Py_ssize_t width
    cdef readonly int slot, home
    cdef readonly long misses
    cdef public long next_id
    cdef int capacity, node, visited

    cdef void keep(self, object table, object typical)
    cdef bint calibrate(self, Reading readings, Scale scales) noexcept
    cpdef bint has_ranges(self) noexcept
    cdef int match(self, Reading readings, Surprise surprises, Scale scales, Rule rules, bint has_least) noexcept
    cdef lanes encode(self, Reading readings, Scale scales, Rule rules) noexcept
    cdef bint is_akin(self, int slot) noexcept
    cdef int resembled(self, list apart_from) except -1
    cpdef void join(self, int slot) noexcept
    cdef void inherit(self, int slot) noexcept
    cdef int learn(self) except -1
    cdef void visit(self, Reading readings, double time, bint at_home) noexcept
    cdef lanes average(self, int slot, Reading readings, double rate) noexcept
    cpdef int count(self) noexcept
    cpdef long id_of(self, int slot) noexcept
    cpdef bint is_routine(self, int slot) noexcept
    cpdef void set_routine(self, int slot, bint routine) noexcept
