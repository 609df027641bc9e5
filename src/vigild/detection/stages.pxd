cimport cython

from vigild.detection.clock cimport Clock
from vigild.detection.columns cimport Table
from vigild.detection.encode.readings cimport Readings
from vigild.detection.expect.expectation cimport Expectation
from vigild.detection.expect.scales cimport Scales
from vigild.detection.expect.surprise cimport Surprises
from vigild.detection.explanation cimport Explainer
from vigild.detection.states cimport States
from vigild.detection.symptoms cimport Symptoms
from vigild.detection.tables cimport Error, Rule
from vigild.detection.watch.absence cimport Absences
from vigild.detection.watch.creep cimport Creeps
from vigild.detection.watch.cycles cimport Cycles
from vigild.detection.watch.sensors cimport Sensors
from vigild.detection.watch.shift cimport Shifts

cdef int DRIFT, ROUGH, IDLE
cdef double GRADUAL, TOLD

@cython.final
cdef class Stages:
    cdef readonly Clock clock
    cdef readonly Readings readings
    cdef readonly Sensors sensors
    cdef readonly Expectation expectation
    cdef readonly Scales scales
    cdef readonly Surprises surprises
    cdef readonly States states
    cdef readonly Symptoms symptoms
    cdef readonly Cycles cycles
    cdef readonly Creeps creeps
    cdef readonly Explainer explainer
    cdef Absences absences
    cdef Shifts shifts
    cdef object inherited
    cdef Table rule_table
    cdef Rule rules
    cdef readonly double evidence, news
    cdef readonly bint hour_ended, watchers_called, scaled

    @cython.locals(slot=int)
    cdef int perceive(self, double time, bint learning, bint warm) except -1
    cpdef int away(self) noexcept
    cdef bint is_stopped(self) noexcept
    cdef tuple follow_symptoms(self, bint may_stay, bint warm)
    cpdef double weigh_news(self) noexcept
    @cython.locals(j=Py_ssize_t, known=int)
    cpdef bint follow_creep(self, list culprits) except -1
    cdef bint has_flipped(self) noexcept
    cdef void join_returned(self)
    cdef list culprits(self)
    cdef tuple watch_hours(self)
    @cython.locals(j=Py_ssize_t)
    cdef list untold(self, list found)
    @cython.locals(states=States, well=bint)
    cdef int learn(self, bint ordinary, bint warm) except -1
    cpdef void calibrate(self) noexcept
    cdef bint is_unsettled(self) noexcept
    cpdef void end_warmup(self) noexcept
    cpdef void accept(self, Py_ssize_t j, bint may_return)
    cpdef str manner(self, Py_ssize_t j)
    @cython.locals(near=bint)
    cpdef bint has_returned(self, Py_ssize_t j) noexcept
