"""Print the native stack of a crash as gdb would, from the C library's own unwinder.

It takes milliseconds where gdb takes seconds, and says as much about a stripped wheel. It runs Python inside a
signal handler, which may fail, so it is only for a run that is made for this purpose.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal

_MOST_FRAMES, _FRAMES_SHOWN = 80, 40
_libc = ctypes.CDLL(None)
_addresses = (ctypes.c_void_p * _MOST_FRAMES)()


class _Symbol(ctypes.Structure):
    _fields_ = (
        ("library", ctypes.c_char_p),
        ("base", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
    )


def _demangled(name: bytes) -> str:
    with contextlib.suppress(OSError):
        demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
        demangle.restype = ctypes.c_char_p
        name = (name.startswith(b"_Z") and demangle(name, None, None, None)) or name
    return name.decode(errors="replace")


def _frame(address: int) -> str:
    """Without a name, the offset is what addr2line needs."""
    found = _Symbol()
    if not _libc.dladdr(ctypes.c_void_p(address), ctypes.byref(found)):
        return "?? ()"
    name = _demangled(found.name) if found.name else f"+{address - found.base:#x}"
    return f"{name} () from {os.path.basename(os.fsdecode(found.library))}"


def _print_and_exit(number: int) -> None:
    try:
        frames = [_frame(address or 0) for address in _addresses[: _libc.backtrace(_addresses, _MOST_FRAMES)]]
        # This handler's own frames end with the one that returns from a signal.
        ours = next(at for at, frame in enumerate(frames) if "from libc.so" in frame or "linux-vdso" in frame)
        lines = [f"#{at:<2} {frame}" for at, frame in enumerate(frames[ours + 1 :][:_FRAMES_SHOWN])]
        os.write(2, "\n".join(["", f"received signal {signal.Signals(number).name}", *lines, ""]).encode())
    finally:
        os._exit(1)


_handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(_print_and_exit)


def install() -> None:
    # The first call loads the unwinder, which a damaged process might not manage.
    _libc.backtrace(_addresses, 1)
    for number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT):
        _libc.signal(int(number), _handler)
