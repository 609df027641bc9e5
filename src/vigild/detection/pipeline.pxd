cimport cython

from vigild.detection.diagnosis.diagnoser cimport Diagnoser
from vigild.detection.encode.features cimport Features
from vigild.detection.judge cimport Judge
from vigild.detection.stages cimport Stages
from vigild.detection.warmup cimport Warmup

cdef double LATEST

@cython.final
cdef class Pipeline:
    cdef readonly Stages stages
    cdef readonly Diagnoser diagnoser
    cdef readonly Judge judge
    cdef public Warmup warmup
    cdef public double silenced_until
    cdef readonly long category
    cdef readonly int label

    @cython.locals(
        stages=Stages, judge=Judge, diagnoser=Diagnoser, spells=tuple, lesson=int,
        silenced=bint, learning=bint, ordinary=bint, upset=bint,
    )
    cpdef object step(self, double time, object taught)
    @cython.locals(
        row=Py_ssize_t, in_order=bint, column=Py_ssize_t, piece=Py_ssize_t, left=Py_ssize_t, categories=long[::1], scores=double[::1], labels=long[::1],
        outlook=double[:, :, ::1],
    )
    cpdef void run(
        self, const double[:, ::1] rows, const int[::1] columns, const double[::1] times, list taught,
        Py_ssize_t start, Py_ssize_t stop, object results,
    )
    @cython.locals(plain=bint, time=double)
    cpdef object observe(self, Features features, object values, object timestamp)
    cpdef object verdict(self, Features features, double time)
    cpdef double score(self) noexcept
