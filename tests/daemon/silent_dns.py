"""Run a Python program in which no lookup of a name under .invalid ever returns: PROGRAM ..."""

import runpy
import socket
import sys
import threading

if __name__ == "__main__":
    real = socket.getaddrinfo
    socket.getaddrinfo = lambda host, *rest: (
        threading.Event().wait() if host.endswith(".invalid") else real(host, *rest)
    )
    sys.argv = sys.argv[1:]
    runpy.run_path(sys.argv[0], run_name="__main__")
