cimport cython

from vigild.detection.diagnosis.diagnoser cimport Diagnoser
from vigild.detection.stages cimport Stages
from vigild.detection.states cimport States
from vigild.detection.symptoms cimport Symptoms

@cython.final
cdef class Judge:
    cdef readonly object incidents
    cdef readonly list alerts
    cdef readonly bint warm, frozen, silent
    cdef readonly long incident
    cdef object tuned, habits, reporter
    cdef Stages stages
    cdef Diagnoser diagnoser
    cdef long upset, upset_at
    cdef readonly double tolerated
    cdef double absent_until, noticed_at

    @cython.locals(stages=Stages)
    cdef void consider(self, list spells, bint taught)
    @cython.locals(stages=Stages, symptoms=Symptoms, j=Py_ssize_t)
    cdef void excuse(self)
    @cython.locals(stages=Stages, states=States, symptoms=Symptoms, follows=bint, all_excused=bint)
    cdef bint needs_category(self) except -1
    @cython.locals(stages=Stages, j=Py_ssize_t)
    cdef list take_on(self)
    @cython.locals(stages=Stages, large=bint)
    cdef void escalate(self)
    @cython.locals(stages=Stages)
    cdef void heed_watchers(self)
    @cython.locals(stages=Stages, watched=bint, troubled=bint, showing=bint)
    cdef void follow_incident(self, str remark)
    cdef bint raise_alerts(self, list alerts) except -1
