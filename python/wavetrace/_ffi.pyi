# The build writes _ffi.py from the public headers.
from typing import Any

ffi: Any
