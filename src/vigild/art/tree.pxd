cimport cython

cdef packed struct Node:
    double gate
    double used
    float mass
    float reach
    int ceiling
    int own
    int younger
    int parent
    int child
    int before
    int after
    int category
    int kind

cdef class Tree:
    cdef public float[:, ::1] weights
    cdef public Node[::1] nodes
    cdef int usual_rows
    cdef public int width, size, free

    cpdef int allocate(self) except -1
    cpdef void release(self, int row) noexcept
    cpdef void attach(self, int node, int parent) noexcept
    cpdef void detach(self, int node) noexcept
    cpdef int parent(self, int node) noexcept
    @cython.locals(node=int)
    cpdef list children(self, int parent)
