cimport cython

from vigild.collectors.shared.fields.trends cimport Trend

@cython.final
cdef class _Field(Trend):
    cdef object feature, total
    cdef double value
    cdef bint guessed, worded

cdef _Field LABEL, LEFT_OUT
cdef object GAUGE
cdef double nan

cdef class Features:
    cdef readonly object stream
    cdef dict _fields
    cdef object _ledger, _marked, _states, _units

    @cython.locals(field=_Field, fresh=bint, moment=double, number=double)
    cpdef bint update(self, object fields, object time, object kinds=*, bint late=*) except -1
    @cython.locals(field=_Field, values=dict)
    cpdef dict values(self)
    @cython.locals(field=_Field)
    cpdef forget_values(self)
    @cython.locals(field=_Field)
    cpdef dict values_of(self, object name)
    @cython.locals(field=_Field)
    cpdef object kind_of(self, object name)
    @cython.locals(field=_Field)
    cdef _Field _meet(self, object name, object raw, object value, double time, object declared)
    cdef _name_feature(self, object name, _Field field, bint exact)
    cdef _reconsider(self, object name, _Field field, object former_kind)
    @cython.locals(field=_Field)
    cdef object _take_text(self, object name, object raw, object value, object time)
