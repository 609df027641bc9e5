cdef class Tuning:
    cdef public double af, asl, ab, av, wf, ws, wc, wv, snap, snapdec, qr, mixr, gam, sdw, fl, flc, kq, kqs, qt, t0, k, young, vr, acc, idr, cat, sm, refr, rdec, rpow, hold, holdx, delay, mass, fine, far, clip, leak, leakfl, stay, calm, fullcap, mixs, ssm, visits, dfloor, patience, every, loose, n1, n2, x1, x2, x3, x4, x5, x6
    cdef public float knee, lone
cdef Tuning T
