cimport cython

from vigild.detection.categories cimport Categories
from vigild.detection.clock cimport Clock
from vigild.detection.diagnosis.diagnoser cimport Diagnoser
from vigild.detection.drift cimport Drift
from vigild.detection.explanation cimport Explainer
from vigild.detection.memory cimport Memory

cdef double DAY, CONFIRM, GUARD, GUARD_SLOPE, GUARD_KEPT, GUARD_WHILE_OPEN, YOUNG
cdef long CALM

@cython.final
cdef class Judge:
    cdef Clock clock
    cdef Memory memory
    cdef Drift drift
    cdef readonly Explainer explainer
    cdef Diagnoser diagnoser
    cdef object reporter
    cdef public list alerts
    cdef public double score, mean, novelty, evidence, guard, alerted
    cdef public long incident, calm
    cdef public int label, named, latest, lead
    cdef public bint strange, overstaying

    cdef void weigh(self, double weight, bint warm) noexcept
    cpdef void restart(self)
    @cython.locals(memory=Memory, categories=Categories, slot=int, guarded=bint)
    cdef void decide(self)
    @cython.locals(memory=Memory, slot=int, youth=double)
    cdef int continued(self) noexcept
    @cython.locals(memory=Memory, categories=Categories, slot=int, normal=bint)
    cdef void meet(self, int leak)
    @cython.locals(leak=int)
    cdef void watch_drift(self, const float[::1] pattern, bint warm)
    @cython.locals(categories=Categories, other=int)
    cdef void watch_stay(self)
    @cython.locals(fault=bint, lingers=bint)
    cdef void follow_incident(self)
    cpdef tuple deviations(self, int against=*, int leak=*)
    cdef void report(self, str kind, tuple deviations, bint creeping)
