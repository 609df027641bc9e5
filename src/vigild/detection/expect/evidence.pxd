cimport cython

from vigild.art.lanes cimport lanes
from vigild.detection.columns cimport Column

@cython.final
cdef class Evidence:
    cdef double cap, least_cap, record_cap, cap_share, threshold, band_crowd, record_crowd
    cdef double of_bands, of_records, furthest
    cdef public double gain

    cdef lanes take(self, Column strengths, Column excesses, Column mature, Py_ssize_t count) noexcept
    cdef void add_outsider(self, double outside) noexcept
    cdef double score(self) noexcept
