"""Calling the C library: errors, text, the log, progress and Ctrl-C. Calls release the GIL."""

import logging
import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from ._ffi import ffi as ffi

Data: TypeAlias = Any  # a value of cffi's
Progress: TypeAlias = Callable[[float], object]

lib = ffi.dlopen(str(Path(__file__).parent / "lib" / "libwavetrace.so.0"))


class Error(Exception):
    """Any failure of wavetrace's. The message names the file, the object and the cause."""


class InvalidArgumentError(Error, ValueError):
    """A value is wrong, or an object has been removed."""


class InvalidDataError(Error, ValueError):
    """A file's contents are wrong."""


class NotFoundError(Error, LookupError):
    """There is no such file or object."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class UnsupportedError(Error):
    """This build or device cannot do it."""


class LimitError(Error, ValueError):
    """The input is past a documented limit."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or on the device."""


class DeviceError(Error):
    """There is no usable device, or it was lost."""


_ERRORS: dict[int, type[Error]] = {
    lib.WT_ERROR_INVALID_ARGUMENT: InvalidArgumentError,
    lib.WT_ERROR_INVALID_DATA: InvalidDataError,
    lib.WT_ERROR_NOT_FOUND: NotFoundError,
    lib.WT_ERROR_IO: FileError,
    lib.WT_ERROR_UNSUPPORTED: UnsupportedError,
    lib.WT_ERROR_LIMIT: LimitError,
    lib.WT_ERROR_OUT_OF_MEMORY: OutOfMemoryError,
    lib.WT_ERROR_DEVICE: DeviceError,
}


class _PerThread(threading.local):
    def __init__(self) -> None:
        # An exception cannot cross C. One from a callback waits here until the call returns.
        self.raised: list[BaseException] = []


_thread = _PerThread()
_first_process = 0


def is_forked() -> bool:
    return _first_process not in (0, os.getpid())


def call(function: Data, *arguments: object) -> None:
    """Calls a function whose last argument is its error, and raises that."""
    global _first_process
    if is_forked():
        raise UnsupportedError(
            "wavetrace's threads and devices do not survive fork(): start processes by 'spawn', "
            "or before the first call"
        )
    _first_process = os.getpid()
    error = ffi.new("wt_error *")
    status = function(*arguments, error)
    if raised := _thread.raised:
        first = raised[0]
        raised.clear()
        raise first
    if status:
        raise _ERRORS.get(status, Error)(to_text(error.message))


def to_text(pointer: Data) -> str:
    return os.fsdecode(ffi.string(pointer)) if pointer else ""


def from_text(text: str | os.PathLike[str]) -> Data:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"{text!r} holds a null character")
    return ffi.new("char[]", encoded)


def callback(signature: str, function: Callable[..., object], failure: object) -> Data:
    """What it raises, on whichever thread, is raised by this thread's call in progress."""
    raised = _thread.raised
    return ffi.callback(signature, function, failure, lambda _, value, __: raised.append(value))


class Reporter:
    """A wt_progress. Python handles Ctrl-C while it reports, and any exception cancels the call."""

    def __init__(self, progress: Progress | None) -> None:
        raised = _thread.raised

        def report(_: Data, fraction: float) -> bool:
            if progress:
                progress(fraction)
            return not raised

        self._report = callback("bool(void *, double)", report, False)
        self.pointer = ffi.new("wt_progress *", [self._report])


_LEVELS = (logging.INFO, logging.WARNING, logging.ERROR)


def _write(_: Data, level: int, message: Data) -> None:
    logging.getLogger("wavetrace").log(_LEVELS[level], "%s", to_text(message))


_writer = ffi.callback(
    "void(void *, wt_log_level, const char *)",
    _write,
    onerror=lambda _, value, __: _thread.raised.append(value),
)
log = ffi.new("wt_log *", [_writer])


@cache
def words(enum: str, prefix: str) -> dict[str, int]:
    """The values of a C enum, by what follows `prefix` in their names, in lower case."""
    values = ffi.typeof(enum).relements.items()
    return {n.removeprefix(prefix).lower(): v for n, v in values if not n.endswith("_COUNT")}


def choose(enum: str, prefix: str, word: str, what: str) -> int:
    known = words(enum, prefix)
    value = known.get(str(word).lower().replace("-", "_"))
    if value is None:
        raise InvalidArgumentError(f"unknown {what} {word!r}; there are: {', '.join(known)}")
    return value


def to_python(value: Data) -> Any:
    """A struct as a dictionary, an array as a list or as text, and an enum as its last word."""
    if not isinstance(value, ffi.CData):
        return value
    kind = ffi.typeof(value)
    if kind.kind == "array":
        return to_text(value) if kind.item.cname == "char" else [to_python(v) for v in value]
    return {
        name: field.type.elements[getattr(value, name)].rpartition("_")[2].lower()
        if field.type.kind == "enum"
        else to_python(getattr(value, name))
        for name, field in kind.fields
    }


def version() -> str:
    return to_text(lib.wt_version())
