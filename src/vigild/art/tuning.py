class Tuning:
    pass
DEFAULTS=dict(af=.55,asl=.12,ab=.25,av=.2,wf=1.3,ws=1.2,wc=1.,wv=1.3,snap=25,snapdec=.6,qr=.78,mixr=.5,gam=.6,sdw=.35,fl=.025,flc=2.5,kq=1,kqs=.25,qt=.2,t0=.04,k=1.03,young=2.5,vr=.75,acc=.8,idr=1.6,cat=.6,sm=.5,refr=2.2,rdec=.987,rpow=0,hold=100,holdx=4,delay=200,mass=3,fine=128,far=5,clip=.15,leak=6,leakfl=.02,stay=4,calm=20,fullcap=10,mixs=0,ssm=1,visits=5,dfloor=0,knee=.5,lone=1.5,patience=6,every=32,loose=.95,n1=0,n2=0,
x1=.4,x2=2,x3=2,x4=.85,x5=0,x6=.8,y1=.7,y2=5,y3=10,y4=10,y5=8,y6=.95,slack=.8,nz=.35,excl=.6,reg=6,cap=1e4,bud=.35,budt=.65,budm=3,rare=.7,incl=.75,gamx=1,z1=1,z2=.5,z3=8,z4=.85)
T=Tuning()
def tune(**kw):
    for k,v in {**DEFAULTS,**kw}.items(): setattr(T,k,v)
tune()
def handle(): return T
