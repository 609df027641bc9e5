cimport cython

cdef packed struct Swing:
    float top
    float bottom
    float fall
    float rise
    float floor
    float side
    float jitter
    float way
    int move
    float extent
    float rest

cdef int CREPT, JUMPED, STEEP
cdef double RATIO, GRADUAL

@cython.final
cdef class Drift:
    cdef public Swing[::1] swings
    cdef public double aged

    cdef void calibrate(self, int j, double least_move, double jitter, int side) noexcept
    @cython.locals(found=int, j=int, level=cython.float, top=cython.float, bottom=cython.float, climb=cython.float, drop=cython.float, lead=cython.float, back=double, ahead=double)
    cpdef int watch(self, const float[::1] pattern, bint strange, bint may_report) noexcept
    cdef void classify(self, int j, float way, double ahead, double back, double spread) noexcept
    cdef void forget(self, int j) noexcept
    cdef void follow(self, int j, float start, float level, double way) noexcept
    cdef bint is_leaking(self, int j) noexcept
    @cython.locals(count=int)
    cdef bint any_leaking(self) noexcept
    cdef double start_of(self, int j) noexcept
    @cython.locals(level=cython.float, extent=cython.float)
    cdef void age(self, const float[::1] pattern, double elapsed) noexcept
