cimport cython

from vigild.collectors.shared.messages.sampler cimport Sampler

cdef class Sensors:
    cdef readonly object due, catching_up
    cdef object _join, _context, _router, _sparkplug
    cdef dict _routes
    cdef Sampler _sampler

    cpdef object samples(self, tuple message)
    @cython.locals(sampler=Sampler)
    cdef list _take(self, object route, object reading, object now, bint old)
