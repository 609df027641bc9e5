cimport cython

from vigild.art.stable cimport StableTree

cdef packed struct Record:
    long id
    long node
    long samples
    long visits
    double first_seen
    double last_seen
    double days
    double counted
    double hold
    double longest

cdef double NEVER, DAY, ROUTINE_DAYS, HALF_LIFE, HOLD, OVERSTAY

@cython.final
cdef class Categories:
    cdef public StableTree tree
    cdef public Record[::1] records
    cdef public float[:, ::1] levels
    cdef public int count, current
    cdef public long next_id, stayed, total
    cdef public double stay

    cpdef bint is_routine(self, int slot) noexcept
    cpdef bint is_awake(self, int slot) noexcept
    cpdef void keep_awake(self, int slot) noexcept
    cpdef void wake(self, int slot, double spacing)
    @cython.locals(slot=int, anchor=int)
    cpdef int found(self, double time, float[::1] ceiling) except -1
    @cython.locals(slot=int)
    cpdef void send_to_sleep(self)
    @cython.locals(overstayed=bint)
    cpdef void visit(self, int slot, double time, double passed, bint moved) noexcept
    @cython.locals(rate=cython.float)
    cdef void average(self, int slot, const float[::1] pattern) noexcept
    cpdef void count_day(self, int slot, double elapsed, bint faulty) noexcept
    cpdef double stay_limit(self) noexcept
