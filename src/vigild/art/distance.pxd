cimport cython

from vigild.art.tree cimport Tree

cdef int GAIN, PATTERN, SCRATCH
cdef float FARTHEST, KNEE
cdef double NEVER, LONE

cdef class MeasuredTree(Tree):
    cdef public int[:, ::1] one_sided
    cdef public int lone_width
    cdef public long now
    cdef public double radius

    @cython.locals(total=cython.float, peak=cython.float, gap=cython.float, power=cython.float, floor=cython.float, lone=double, i=Py_ssize_t)
    cdef double measure(self, int a, int b, int gain, int ceiling, double radius, double bound) noexcept
    @cython.locals(total=cython.float, start=Py_ssize_t)
    cdef inline float total(self, int a, int b, int gain, int ceiling, double most) noexcept
    @cython.locals(total=cython.float, knee=cython.float)
    cdef inline float span(self, int a, int b, int gain, int ceiling, Py_ssize_t start, Py_ssize_t count) noexcept
    cdef inline float weighted_gap(self, int a, int b, int gain, int ceiling, Py_ssize_t i) noexcept
    cdef int excuse(self, int a, int b) noexcept
    cpdef void present(self, const float[::1] pattern) noexcept
    cdef double gap(self, int node, int i) noexcept
    cdef double feature_gap(self, int node, int j) noexcept
    cdef double input(self, int i) noexcept
    cdef double gain(self, int i) noexcept
    @cython.locals(squared=double)
    cdef double gap_for(self, double radii, int inputs) noexcept
    cpdef double distance(self, int node) noexcept
