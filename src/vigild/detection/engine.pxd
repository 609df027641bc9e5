cimport cython

from vigild.detection.calibration cimport Calibration
from vigild.detection.categories cimport Categories
from vigild.detection.clock cimport Clock
from vigild.detection.diagnosis.diagnoser cimport Diagnoser
from vigild.detection.drift cimport Drift
from vigild.detection.encoder cimport Encoder
from vigild.detection.features cimport Features
from vigild.detection.judge cimport Judge
from vigild.detection.memory cimport Memory
from vigild.detection.scales cimport Scales

cdef double FARTHEST_PEAK

@cython.final
cdef class Engine:
    cdef readonly Clock clock
    cdef readonly Diagnoser diagnoser
    cdef readonly Encoder encoder
    cdef readonly Scales scales
    cdef readonly Drift drift
    cdef readonly Memory memory
    cdef readonly Calibration calibration
    cdef readonly Judge judge
    cdef public bint warm, frozen
    cdef public long category

    @cython.locals(learning=bint, memory=Memory, judge=Judge, slot=int, known=long)
    cpdef void step(self, const double[::1] sample, double time, object taught)
    @cython.locals(j=Py_ssize_t, i=Py_ssize_t)
    cdef void fill_in(self, const double[::1] sample) noexcept
    @cython.locals(categories=Categories, slot=int, fault=bint, odd=bint)
    cdef void record(self)
    @cython.locals(row=Py_ssize_t, column=int, sample=double[::1], categories=long[::1], scores=double[::1], labels=long[::1], alerts=list)
    cpdef void run(self, const double[:, :] rows, const int[::1] columns, const double[::1] times, list taught, Py_ssize_t start, Py_ssize_t stop, object results)
    cpdef object observe(self, Features features, double time)
