cimport cython

from vigild.art.tuning cimport T
from vigild.detection.categories cimport Categories
from vigild.detection.clock cimport Clock
from vigild.detection.diagnosis.diagnoser cimport Diagnoser
from vigild.detection.drift cimport Drift
from vigild.detection.encoder cimport Encoder
from vigild.detection.memory cimport Memory
from vigild.detection.scales cimport Scales

cdef double DAY

@cython.final
cdef class Engine:
    cdef public Clock clock
    cdef public Encoder encoder
    cdef public Scales scales
    cdef public Drift drift
    cdef public Memory memory
    cdef public Diagnoser diagnoser
    cdef public object reporter, calibration
    cdef public float[::1] pattern
    cdef public list alerts
    cdef public bint warm, frozen, overstaying
    cdef public double limit, silenced_until, score, evidence, guard, alerted, warm_seconds
    cdef public long category, incident, calm, judged, run, warm_samples
    cdef public int label, latest, named, lead
    cdef bint strange

    @cython.locals(learning=bint, strange=bint, memory=Memory, novelty=double, slot=int, weight=double)
    cpdef void step(self, const double[::1] sample, double time, object taught)
    cdef void fill_in(self, const double[::1] sample) noexcept
    @cython.locals(memory=Memory, slot=int, leak=int, categories=Categories)
    cdef void judge(self, double novelty, bint strange)
    @cython.locals(categories=Categories, slot=int)
    cdef void record(self, bint strange)
    cdef void follow_incident(self, bint strange)
    cdef void meet(self, int leak)
    cpdef bint is_due(self) noexcept
    cpdef object verdict(self)
    cpdef void write_row(self, Py_ssize_t row, long[::1] categories, double[::1] scores, long[::1] labels, list alerts)
    cdef void report(self, str kind, int leak)
    @cython.locals(leak=int)
    cdef void watch_drift(self, bint strange)
    cdef bint is_leaking(self) noexcept
    cdef bint is_normal(self) noexcept
    @cython.locals(row=Py_ssize_t, column=int, sample=double[::1], alerts=list)
    cpdef list run_batch(self, const double[:, :] rows, const int[::1] columns, const double[::1] times, list taught, Py_ssize_t start, Py_ssize_t stop, long[::1] categories, double[::1] scores, long[::1] labels)
