cdef class Tuning:
    cdef public double af, asl, ab, av, wf, ws, wc, wv, snap, snapdec, qr, mixr, gam, sdw, fl, flc, kq, kqs, qt, t0, k, young, vr, acc, idr, cat, sm, refr, rdec, rpow, hold, holdx, delay, mass, fine, far, clip, leak, leakfl, stay, calm, fullcap, mixs, ssm, visits, dfloor, patience, every, loose, n1, n2, x1, x2, x3, x4, x5, x6, y1, y2, y3, y4, y5, y6, slack, nz, excl, reg, bud, budt, budm, rare, incl, gamx, z1, z2, z3, z4
    cdef public float knee, lone, cap
cdef Tuning T
