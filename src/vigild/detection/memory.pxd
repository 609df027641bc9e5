cimport cython

from vigild.art.stable cimport StableTree
from vigild.detection.categories cimport Categories

cdef double NEVER, FINE, CLOSE, LOOSE, CREDIT, MASS, ORDINARY, DELAY, AVERAGED, APART, VARIATION, SLACK, RECALL

@cython.final
cdef class Memory:
    cdef public StableTree tree
    cdef public Categories categories
    cdef public float[::1] noise
    cdef public int anchor, recent, familiar, nearest
    cdef public double strangeness, novelty, closeness
    cdef bint exact, moved

    @cython.locals(enough=double, closest=int, gone=bint)
    cdef void compare(self, const float[::1] pattern, double peak) noexcept
    cdef void identify(self, bint strange, bint learning) noexcept
    cpdef int slot(self) noexcept
    cdef int slot_of(self, int node) noexcept
    cdef int recall(self) noexcept
    @cython.locals(variant=int, routine=bint, delay=double)
    cdef void learn(self, int slot, bint trusted)
    cdef void credit(self, int variant, double delay, bint trusted)
    @cython.locals(slot=int, other=int, nearest=double, gap=double)
    cdef void explore(self, double time)
    @cython.locals(largest=double)
    cdef double level_gap(self, int node) noexcept
    cdef int found(self, double time, bint rare) except -1
    @cython.locals(j=int, i=int, far=int, offset=double, gap=double, slack=double, ceiling=float[::1])
    cdef float[::1] ceiling(self)
    cdef double offset(self, int j) noexcept
    @cython.locals(node=int, best=int)
    cpdef int typical(self, int slot) noexcept
    @cython.locals(slot=int, best=int)
    cdef int usual_instead(self) noexcept
    @cython.locals(row=Py_ssize_t, distances=double[::1])
    cpdef object rehearse(self, float[:, ::1] patterns, double[::1] times)
    cdef public bint rehearsing
