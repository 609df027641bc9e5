cimport cython

from vigild.art.stable cimport StableTree
from vigild.art.tuning cimport T
from vigild.detection.categories cimport Categories

cdef int PATTERN
cdef double NEVER

@cython.final
cdef class Memory:
    cdef public StableTree tree
    cdef public Categories categories
    cdef public float[::1] noise
    cdef public int anchor, recent, familiar, nearest
    cdef public bint exact, moved
    cdef public double strangeness, novelty, closeness

    @cython.locals(enough=double, close=double)
    cpdef void compare(self, const float[::1] pattern, double peak) noexcept
    cpdef void identify(self, bint strange, bint learning) noexcept
    cpdef int slot_of(self, int node) noexcept
    cpdef int recall(self, double within) noexcept
    @cython.locals(largest=double, gap=double)
    cdef double level_gap(self, int node) noexcept
    cdef void credit(self, int variant, double delay, bint trusted)
    cpdef int slot(self) noexcept
    @cython.locals(variant=int, category=int)
    cpdef void learn(self, int slot, double delay, bint trusted)
    @cython.locals(slot=int, other=int, nearest=double, gap=double)
    cpdef void explore(self, double time, double delay)
    cpdef int found(self, double time, float[::1] ceiling) except -1
    cpdef int typical(self, int slot) except -1
