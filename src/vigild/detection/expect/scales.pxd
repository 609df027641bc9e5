cimport cython

from vigild.detection.ordered cimport Ordered
from vigild.detection.tables cimport Band, Reading, Scale, Sensor, Symptom

cdef double MINUTE, DAY, SHORTEST_BLOCK, WILD, FURTHEST_RECORD, RECORD_FLOOR, ENDLESS
cdef int SUDDEN, DRIFT, ROUGH, VALUE, BLOCKS, FIRST_LENGTH

@cython.final
cdef class Scales:
    cdef readonly Scale[::1] table
    cdef readonly Band[:, ::1] bands
    cdef double[:, :, ::1] peaks
    cdef double block_samples, quantile, floor, other_side, record_reach, range_time, record_time
    cdef double band_youth, record_youth, least_record, hurry
    cdef double record_weights[4]
    cdef long least_age
    cdef Ordered ordered

    cpdef void assume_still(self, Py_ssize_t j, double value)
    cdef void end_warmup(self, Reading[::1] readings, long samples, double elapsed) noexcept
    @cython.locals(changed=bint)
    cdef bint learn(
        self, Reading[::1] readings, Sensor[::1] sensors, double[:, ::1] errors, Symptom[::1] symptoms, double elapsed
    ) noexcept
    cdef inline bint is_full_grown(self, Py_ssize_t j, double elapsed) noexcept
    cpdef void close(self, Py_ssize_t j, double elapsed) noexcept
    @cython.locals(kept=int, first=int, second=int, row=int, block=int)
    cdef void make_room(self, Py_ssize_t j, bint full_grown) noexcept
    cdef double usual_peak(self, Py_ssize_t j, int row) noexcept
    cdef void set_range(self, Py_ssize_t j, double fading) noexcept
    @cython.locals(its=Band)
    cdef void set_band(self, Py_ssize_t j, int band, double fading, double hurry) noexcept
    cpdef void accept(self, Py_ssize_t j, double shift)
