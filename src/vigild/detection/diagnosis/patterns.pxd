cimport cython

cdef double KNEE, SIZE_WEIGHT, LEAST_SHARE

@cython.locals(rows=double[:, ::1], scale=double[:])
cpdef object beyond(object offsets, object units, double ordinary)
@cython.locals(score=double)
cpdef double past(double offset, double unit, double ordinary) noexcept
cpdef double damp(double value, double knee) noexcept
@cython.locals(rows=double[:, ::1])
cpdef object damped(object excess)
@cython.locals(rows=double[:, ::1], size_of=double[::1], into=float[:, ::1], count=Py_ssize_t)
cpdef object patterns(object weights, object size)
cdef object as_rows(object array)
