cimport cython

from vigild.art.match cimport Match

cdef double RESET, ROUNDING

cdef packed struct Node:
    int parent, child, youngest, sibling, level, serial, sealed

@cython.final
cdef class Tree:
    cdef readonly Match match
    cdef readonly bint thorough, held
    cdef readonly int depth, size
    cdef double[::1] _vigilances
    cdef int[::1] _counts, _sealed
    cdef Node[::1] _nodes
    cdef int _winner, _open, _latest, _sealed_count
    cdef double _fit, _least

    @cython.locals(holder=int)
    cpdef int search(self) noexcept
    cdef double _bound(self) noexcept
    cdef void _descend(self, int parent) noexcept
    cpdef int learn(self, int node, bint may_grow) except -1
    cdef int _open_leaf(self, int parent) noexcept
    @cython.locals(other=bint)
    cdef void _seal_overlaps(self, int leaf, int parent)
    cpdef void seal(self, int leaf)
    cpdef int add(self, int parent) except -1
    @cython.locals(node=int)
    cpdef void run(self, const double[:, ::1] patterns, long long[::1] found, bint learn)
    cpdef int above(self, int node, int level) noexcept
    cpdef int serial(self, int node, int level) noexcept
    cpdef double vigilance(self, int level) noexcept
    cpdef int count(self, int level) noexcept
