"""Compile every module that has a .pxd file beside it, which gives its C types."""

import os
import platform
from pathlib import Path
from zlib import crc32

import Cython
from Cython.Build import cythonize
from Cython.Compiler import Options
from setuptools import Extension, setup

# Reordering sums lets the compiler vectorise them. NaN keeps its meaning, unlike with -ffast-math.
FLAGS = ["-O3", "-g0", "-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math", "-fno-math-errno"]
FLAGS += ["-ffp-contract=off", "-Wno-attributes"]  # Every width of vector rounds alike.
FLAGS += ["-Wno-stringop-overflow"]  # GCC misreads Cython's reference counting.
FLAGS += ["-fno-tree-sink", "-fno-thread-jumps", "-fno-tree-pre", "-fno-split-paths"]  # These make branches.
FLAGS += ["-fno-plt", "-fstrict-overflow", "-falign-functions=64", "-falign-loops=32"]  # Loops are short.
# In a module whose constants have single precision, or else `1 - x` would turn a whole loop into doubles.
SINGLE = ["-fsingle-precision-constant"]
# The loops over features are built three times, and glibc picks the widest that the processor has.
WIDE = platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc"
LANES = '__attribute__((flatten, target_clones("avx512f", "avx2", "default")))' if WIDE else ""
Options.buffer_max_dims = 4  # Each view of an array has room for this many, and a stream holds dozens.
# Cython reuses the C from an earlier build, which does not fit if it was made with other settings.
BUILD = f"build/c-{Cython.__version__}-{crc32(Path(__file__).read_bytes()):x}"
SHARED = "vigild._cython"
DIRECTIVES = {
    "annotation_typing": False,
    "auto_pickle": False,
    "infer_types": True,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "cpow": True,
}


def is_module(declarations: Path) -> bool:
    return declarations.with_suffix(".py").exists()


def extension(declarations: Path) -> Extension:
    name = ".".join(declarations.with_suffix("").parts[1:])
    source = str(declarations.with_suffix(".py"))
    flags = FLAGS + SINGLE * ("\ncdef float" in declarations.read_text())
    return Extension(name, [source], define_macros=[("LANES", LANES)], extra_compile_args=flags)


modules = [extension(path) for path in sorted(Path("src").rglob("*.pxd")) if is_module(path)]
# One copy of Cython's array support, rather than one a module, saves memory and build time.
modules.append(Extension(SHARED, ["_cython.c"], extra_compile_args=["-O2", "-g0"]))
modules = cythonize(
    modules,
    build_dir=BUILD,
    include_path=["src"],
    compiler_directives=DIRECTIVES,
    shared_utility_qualified_name=SHARED,
)
setup(ext_modules=modules, options={"build_ext": {"parallel": os.cpu_count()}})
