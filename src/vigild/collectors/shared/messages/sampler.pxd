cimport cython

from vigild.collectors.shared.fields.features cimport Features

@cython.final
cdef class _Stream:
    cdef readonly Features features
    cdef public object last_time, moment, topics, usual
    cdef Py_hash_t fingerprint
    cdef double fingerprinted
    cdef bint known

    cpdef object sample(self, object time)

cdef class Sampler:
    cdef readonly object streams
    cdef object _marked, _by, _time_field, _context, _clock, _senders, _keys, _roles
    cdef dict _rounds
    cdef bint _late

    cpdef list take(self, object stream, object reading, object now, bint old, object topic=*)
    @cython.locals(state=_Stream, fresh=bint)
    cpdef list take_fields(
        self, object stream, object reading, object now, bint old, object topic=*, object name=*, object sequences=*
    )
    cpdef bint is_due(self, object now) except -1
    cdef object _time(self, _Stream state, object sent, object now)
    cdef bint _repeats(self, _Stream state, object reading, object time, object sequences) except -1
