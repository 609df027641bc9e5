cimport cython

from vigild.detection.diagnosis.routine cimport Routine

cdef long ROWS, INCIDENT_ROWS, TAUGHT_ROWS, LONGEST_GAP


@cython.final
cdef class Recorder:
    cdef readonly object archive, clip
    cdef float[::1] values
    cdef long[::1] categories
    cdef long count, gap, age, next_age, incident, taught, newest, number, closed
    cdef bint follows
    cdef object alerted

    cdef void add(self, Routine routine, double time, long category, long incident, long taught)
    cdef bint _wants(self, long category) noexcept
    cdef void _open(self, Routine routine, double time)
    cdef void _append(self, Routine routine, long category)
    cdef bint save(self) except -1
    cdef bint _close(self) except -1
    cdef bint is_busy(self) noexcept
    cdef void interrupt(self)
