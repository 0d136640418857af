"""Writes the cffi module that declares the C API, from the public headers themselves.

Usage: declare.py COMPILER INCLUDE_FOLDER OUTPUT.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cffi


def declarations(compiler: str, include: str) -> str:
    with tempfile.TemporaryDirectory() as blanks:
        for name in ("stdbool.h", "stddef.h", "stdint.h"):  # cffi knows their types
            Path(blanks, name).touch()
        options = ["-E", "-P", "-nostdinc", "-D__attribute__(x)=", f"-I{blanks}", f"-I{include}"]
        header = f"{include}/wavetrace/wavetrace.h"
        return subprocess.check_output([compiler, *options, header], text=True)


if __name__ == "__main__":
    builder = cffi.FFI()
    builder.cdef(declarations(sys.argv[1], sys.argv[2]))
    builder.set_source("wavetrace._ffi", None)
    builder.emit_python_code(sys.argv[3])
    Path(sys.argv[3]).touch()  # cffi leaves a file that has not changed
