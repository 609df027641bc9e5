cimport cython

from vigild.art.distance cimport MeasuredTree

cdef int GAIN, PATTERN, FINE, ANCHOR, FOUNDER, OWN, PATIENCE
cdef double NEVER, FAMILY_RADIUS, ANCHOR_VIGILANCE, WIDEST_ANCHOR

@cython.final
cdef class StableTree(MeasuredTree):
    cdef public int capacity, anchors, fine, most_fine, youngest, winner, closest
    cdef int tried
    cdef double enough, later
    cdef public double winner_distance, closest_distance

    @cython.locals(row=int, node=int)
    cdef void fill(self, int i, float value) noexcept
    cpdef void find_nearest(self, double horizon, double close, double enough) noexcept
    @cython.locals(node=int)
    cdef void search(self, int parent, double horizon) noexcept
    cdef bint resonates(self, int anchor) noexcept
    cpdef int recognise(self, int recent, bint lasting, bint passing) noexcept
    cpdef bint is_lasting(self, int variant) noexcept
    cdef int add_node(self, int parent, int ceiling) except -1
    @cython.locals(own=int, alike=bint, vigilance=cython.float)
    cdef int keep_gains(self, float[::1] ceiling) except -1
    @cython.locals(anchor=int)
    cdef void drop_gains(self, int own) noexcept
    @cython.locals(changes=int)
    cdef bint is_present_gain(self, int row) noexcept
    @cython.locals(kind=int)
    cpdef int add_anchor(self, int category, float[::1] ceiling) except -1
    @cython.locals(full=bint)
    cdef int add_fine(self, int anchor) except -1
    cpdef int add_category(self, int number, float[::1] ceiling) except -1
    @cython.locals(victim=int, worst=double, staleness=double)
    cdef bint give_up(self, int kind) noexcept
    cdef void pull(self, int variant, float rate)
    cdef bint admits(self, int anchor, bint lasting, bint passing) noexcept
    cpdef void keep_clear(self, int anchor, int other) noexcept
    cdef bint make_room(self) noexcept
    @cython.locals(fresh=bint)
    cdef void enclose(self, int variant)
    @cython.locals(row=int)
    cpdef void rescale(self, float[::1] gain, double radius)
