cimport cython

from vigild.art.tables cimport start_of
from vigild.art.match cimport Match

cdef double RESET, ROUNDING

cdef packed struct Node:
    int parent, child, youngest, sibling, level, serial, sealed
ctypedef Node* Nodes
ctypedef int* Leaves

@cython.final
cdef class Tree:
    cdef readonly Match match
    cdef readonly bint thorough, held
    cdef readonly int depth, size
    cdef tuple _vigilances
    cdef list _counts
    cdef object _node_array, _sealed_array
    cdef Nodes _nodes
    cdef Leaves _sealed
    cdef int _winner, _open, _latest, _sealed_count
    cdef double _fit, _least

    cdef void _keep(self, object nodes, object sealed)
    @cython.locals(holder=int)
    cpdef int search(self) noexcept
    cdef double _bound(self) noexcept
    @cython.locals(least=double)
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
