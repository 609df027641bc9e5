cimport cython

from vigild.art.tuning cimport T
from vigild.detection.clock cimport Clock
from vigild.detection.encoder cimport Encoder
from vigild.detection.memory cimport Memory
from vigild.detection.scales cimport Scales

@cython.locals(row=Py_ssize_t, run=long, pattern=float[::1])
cpdef long encode_all(const double[:, ::1] rows, const double[::1] times, Clock clock, Encoder encoder, Scales scales, float[:, ::1] patterns, double[::1] kept)
@cython.locals(row=Py_ssize_t)
cpdef void learn_all(Memory memory, float[:, ::1] patterns, double[::1] times, double[::1] distances)
