cimport cython

from vigild.detection.diagnosis.patterns cimport damp

cdef double KNEE

@cython.locals(
    mean=double[::1], spread=double[::1], count=Py_ssize_t, old=double[:, :], now=double[:, :],
    pair=double[:, ::1], into=double[:, ::1], errors=double[:, ::1],
)
cpdef object channels_of(object relations, object before, object values)
