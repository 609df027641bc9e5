cimport cython

from vigild.art.lanes cimport lanes
from vigild.detection.columns cimport Column

cdef float SLIGHT

@cython.final
cdef class Evidence:
    cdef float cap, record_cap
    cdef double least_cap, cap_share, threshold, band_crowd, record_crowd
    cdef double of_bands, of_records, furthest
    cdef public float gain

    @cython.locals(features=float, bands=float, records=float, strength=float, excess=float)
    cdef lanes take(self, Column strengths, Column excesses, Column mature, Py_ssize_t count) noexcept
    cdef void add_outsider(self, double outside) noexcept
    cdef double score(self) noexcept
