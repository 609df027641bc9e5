# A method that returns one of these is built for each width of vector that setup.py names.
cdef extern from *:
    ctypedef void lanes "LANES void"
    ctypedef double summed_lanes "LANES double"

cdef extern from *:
    void prefetch "__builtin_prefetch" (const void* address) noexcept
