"""Run a Python program whose wall clock is off by the seconds that a file holds: CLOCK_FILE PROGRAM ..."""

import runpy
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    offset, real = Path(sys.argv[1]), time.time
    time.time = lambda: real() + float(offset.read_text())
    sys.argv = sys.argv[2:]
    runpy.run_path(sys.argv[0], run_name="__main__")
