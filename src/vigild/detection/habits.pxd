cimport cython

from vigild.art.tables cimport start_of
from vigild.detection.tables cimport SpellRow

cdef double DAY, HOUR, MEMORY, APART, BRIEF, FLAPPING, LONGEST_FLAP, LONGEST_OVERRUN, ENDLESS
cdef int SILENCE, MOST_SPELLS
cdef long LAST_WEEK, LAST_FORTNIGHT, LIKE_WEEKDAYS

ctypedef SpellRow* SpellRows

@cython.final
cdef class Habits:
    cdef object array
    cdef SpellRows spells
    cdef readonly Py_ssize_t count
    cdef double punctuality, growth, overstay, routine_share
    cdef long routine_days, routine_visits

    cdef void keep(self, object spells)
    @cython.locals(place=Py_ssize_t, category=int, began=double, frequent=bint)
    cdef void note(self, object spell, long incident, bint faulty)
    @cython.locals(kept=Py_ssize_t, crowding=Py_ssize_t)
    cdef void make_room(self, double now)
    cdef bint is_visit(self, Py_ssize_t i, int category) noexcept
    @cython.locals(visits=long)
    cdef bint is_frequent(self, int category, double now) noexcept
    cdef bint is_like(self, Py_ssize_t i, int feature, double size, double growth) noexcept
    cdef long days_ago(self, Py_ssize_t i, double time) noexcept
    @cython.locals(weakest=double, days=long, ago=long, known=bint, frequent=bint, rivals=long, needed=long, daily=long)
    cdef object excuse(self, int feature, double size, double time, bint accompanied, double age, bint has_jobs)
    @cython.locals(longest=double, largest=double, category=int, incident=long, told=bint, fits=bint, punctual=bint)
    cdef object excuse_by(self, str reason, int feature, double size, double time, double growth)
    cdef bint has_blips(self, double time) noexcept
    @cython.locals(pauses=long, i=Py_ssize_t, pause=double, keeps_returning=bint)
    cpdef double flapping(self, int feature, double size, double time, double brief) noexcept
    @cython.locals(days=long, ago=long, middle=double, due=double, peak=double, feature=int, found=list)
    cpdef list missed(self, double time)

@cython.locals(count=int)
cdef int count_of(long days) noexcept
