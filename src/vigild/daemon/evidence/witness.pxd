from vigild.daemon.evidence.recent cimport Recent

cdef class Witness:
    cdef readonly Recent recent
    cdef readonly object open
    cdef tuple _columns

    cpdef see(self, double time, const double[:, :] outlook)
