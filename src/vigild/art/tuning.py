class Tuning:
    pass


DEFAULTS = dict(
    af=0.5,
    asl=0.125,
    ab=0.2,
    av=0.15,
    wf=1,
    ws=1,
    wc=1.2,
    wv=1,
    snap=12,
    snapdec=0.6,
    qr=0.75,
    mixr=0.35,
    gam=0.5,
    sdw=0.3,
    fl=0.02,
    flc=4,
    kq=1,
    kqs=0.25,
    qt=0.1,
    t0=0.15,
    k=1.1,
    young=2,
    vr=0.7,
    acc=0.8,
    idr=1.3,
    cat=1.8,
    sm=0.5,
    refr=1.5,
    rdec=0.985,
    rpow=0,
    hold=60,
    holdx=4,
    delay=100,
    mass=3,
    fine=128,
    far=3,
    clip=1,
    leak=6,
    leakfl=0.02,
    stay=4,
    calm=20,
    fullcap=10,
    mixs=0,
    ssm=1,
    visits=5,
    dfloor=0,
    patience=12,
    every=16,
    loose=0.95,
    n1=0,
    n2=0,
    x1=0,
    x2=0,
    x3=0,
    x4=0,
    x5=0,
    x6=0,
    knee=0.4,
    lone=2,
)
T = Tuning()


def tune(**kw):
    for k, v in {**DEFAULTS, **kw}.items():
        setattr(T, k, v)


tune()


def handle():
    return T
