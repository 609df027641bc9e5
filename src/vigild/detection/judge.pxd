cimport cython

from vigild.detection.diagnosis.diagnoser cimport Diagnoser
from vigild.detection.habits cimport Habits
from vigild.detection.incidents cimport Incidents
from vigild.detection.stages cimport Stages
from vigild.detection.clock cimport Clock
from vigild.detection.states cimport States
from vigild.detection.symptoms cimport Symptoms

cdef double HAS_JOBS
cdef long EARLIER

@cython.final
cdef class Judge:
    cdef readonly Incidents incidents
    cdef readonly list alerts
    cdef readonly bint warm, frozen, silent
    cdef readonly long incident
    cdef object reporter
    cdef double critical, calm, lasting, blip, growth, clear
    cdef Habits habits
    cdef Stages stages
    cdef Diagnoser diagnoser
    cdef long upset, upset_at
    cdef readonly double tolerated
    cdef double absent_until, noticed_at

    @cython.locals(stages=Stages)
    cdef int consider(self, tuple spells, bint taught) except -1
    cdef int follow_up(self, bint taught, str remark) except -1
    @cython.locals(stages=Stages, symptoms=Symptoms, j=Py_ssize_t)
    cdef void excuse(self)
    @cython.locals(stages=Stages, clock=Clock, has_jobs=bint)
    cdef object habit_of(self, Py_ssize_t j, double offset)
    @cython.locals(stages=Stages, clock=Clock, j=Py_ssize_t, culprits=list, wait=double)
    cdef void doubt(self)
    @cython.locals(j=Py_ssize_t)
    cdef bint is_ripple(self, list culprits) except -1
    @cython.locals(stages=Stages, states=States, symptoms=Symptoms, age=long, follows=bint, foreign=bint, settling=bint, all_excused=bint)
    cdef bint needs_category(self) except -1
    @cython.locals(stages=Stages, states=States)
    cdef void announce(self, bint taught)
    @cython.locals(stages=Stages, j=Py_ssize_t)
    cdef list take_on(self)
    @cython.locals(stages=Stages, told=bint, large=bint)
    cdef int escalate(self) except -1
    cdef str severity(self, double score)
    @cython.locals(stages=Stages)
    cdef int heed_watchers(self) except -1
    @cython.locals(stages=Stages, watched=bint, troubled=bint, showing=bint)
    cdef int follow_incident(self, str remark) except -1
    @cython.locals(clock=Clock)
    cpdef void idle(self, double seconds, double time)
    cdef bint raise_alerts(self, object alerts) except -1
