cimport cython

from vigild.art.tables cimport start_of
from vigild.art.lanes cimport lanes, summed_lanes
from vigild.detection.columns cimport Table
from vigild.detection.expect.bands cimport Bands
from vigild.detection.ordered cimport Block, Ordered
from vigild.detection.tables cimport Error, Reading, Scale, Sensor, Symptom

cdef double MINUTE, YOUNG, CALMING, WILD
cdef float DAY, SHORTEST_BLOCK, ENDLESS
cdef int SUDDEN, DRIFT, VALUE, BLOCKS, SIDES, FIRST_LENGTH
cdef Ordered ordered

ctypedef Block[16] Blocks  # BLOCKS
ctypedef Blocks* Peaks

@cython.final
cdef class Scales:
    cdef readonly Table table
    cdef readonly Bands bands
    cdef Table tops, bottoms
    cdef Scale columns
    cdef Error top_columns, bottom_columns
    cdef object array
    cdef Peaks peaks
    cdef float block_samples
    cdef double quantile, hurry, range_time, record_time, band_youth, record_youth, unsettled, burstiness
    cdef long least_age

    cdef void keep(self, object peaks)
    cpdef void accept(self, Py_ssize_t j)
    @cython.locals(far=bint)
    cdef bint is_misplaced(self, Py_ssize_t j) noexcept
    cpdef void assume_still(self, Py_ssize_t j)
    cdef void end_warmup(self, Reading readings, long samples, double elapsed) noexcept
    cdef bint learn(self, Sensor sensors, Error errors, Symptom symptoms, double elapsed) noexcept
    cdef double unsettledness(self, double elapsed) noexcept
    cdef lanes reach(self, Error tops, Error errors, Sensor sensors, float sign) noexcept
    @cython.locals(full=bint, count=float, opened=float)
    cdef summed_lanes fill(self, Scale its, Sensor sensors, Symptom symptoms, float elapsed) noexcept
    cdef inline bint is_full_grown(self, float samples, float span) noexcept
    @cython.locals(blocks=int)
    cpdef void close(self, Py_ssize_t j, float elapsed) noexcept
    @cython.locals(kept=int, first=int, second=int, row=int, block=int)
    cdef void make_room(self, Py_ssize_t j, bint full_grown) noexcept
    @cython.locals(above=int, below=int)
    cdef void set_range(self, Py_ssize_t j, double fading) noexcept
    @cython.locals(band=int)
    cdef void set_bands(self, Py_ssize_t j, double span, double caution) noexcept
