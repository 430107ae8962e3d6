"""Runs a script, and prints which of a project's functions ran: `calls.py PACKAGES SCRIPT [ARGUMENT...]`.

Compiled code needs no special flags. Each function gets a breakpoint, which removes itself when it is hit.
The script runs in a child that writes its hits straight to files, so that they survive a crash.
This file is copied beside the script, and so imports nothing of ours.
"""

from __future__ import annotations

import base64
import ctypes
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from inspect import CO_OPTIMIZED
from pathlib import Path
from types import CodeType, FrameType

MARK = "[called] "
_FOLDER = "REPROKIT_CALLS"
_OWN_SYMBOL = re.compile(r"^(\w+) [tTW] ((?:_ZZ?N?K?L?\d|[A-Za-z])\S*)$", re.MULTILINE)
"""A row of `nm` for a function that is not the standard library's."""
_LENGTH = re.compile(r"L?(\d+)")

_BREAKPOINTS = """
#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
static char **places, *saved, *hits;
static long total;
static void on_trap(int, siginfo_t*, void* context) {
  greg_t& next = ((ucontext_t*)context)->uc_mcontext.gregs[REG_RIP];
  long at = std::lower_bound(places, places + total, (char*)next - 1) - places;
  if (at == total || places[at] != (char*)next - 1) _exit(1);  // A trap of the program's own.
  *places[at] = saved[at], hits[at] = 1, next -= 1;
}
extern "C" void arm(const long* sorted, long count, const long* spans, long span_count, const char* file) {
  for (long at = 0; at < span_count; at += 2)
    if (mprotect((void*)spans[at], spans[at + 1] - spans[at], PROT_READ | PROT_WRITE | PROT_EXEC)) return;
  hits = (char*)mmap(0, count, PROT_WRITE, MAP_SHARED, open(file, O_RDWR), 0);
  if (hits == MAP_FAILED) return;
  places = new char*[count], saved = new char[count], total = count;
  struct sigaction action = {};
  action.sa_sigaction = on_trap, action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, 0);
  for (long at = 0; at < count; at++) places[at] = (char*)sorted[at], saved[at] = *places[at];
  for (long at = 0; at < count; at++) *places[at] = 0xCC;
}
"""


def names_of_symbol(symbol: str) -> Iterator[str]:
    """As `bisect.outline` spells them: `function`, `Class.method`, `Class.`, and `Template.*` for any method."""
    start = re.match(r"_ZZ?(N?)K?", symbol)
    if not start:
        yield symbol.partition(".")[0]
        return
    parts, at = [""], start.end()
    while (length := _LENGTH.match(symbol, at)) and (start[1] or len(parts) == 1):
        at = length.end() + int(length[1])
        parts.append(symbol[length.end() : at])
    after = symbol[at : at + 1] if start[1] else "E"
    if after == "I":
        yield from (parts[-1] + ".*", parts[-1] + ".")
    elif after in "CD" or after.islower():
        parts.append(parts[-1] if after in "CD" else "operator")
    yield from (f"{parts[-2]}.{parts[-1]}", f"{parts[-2]}.") if parts[-2] else ()
    if not parts[-2][:1].isupper():  # A namespace, most likely.
        yield parts[-1]


def _watch_compiled_code(root: Path, folder: Path) -> None:
    """Set a breakpoint on each function of the libraries that were loaded from under `root`."""
    bases: dict[str, int] = {}
    code: dict[str, list[range]] = {}
    for row in Path("/proc/self/maps").read_text().splitlines():
        span, access, *_, path = row.split(None, 5)
        if path.startswith(f"{root}{os.sep}"):
            start, end = (int(edge, 16) for edge in span.split("-"))
            bases.setdefault(path, start)
            if "x" in access:
                code.setdefault(path, []).append(range(start, end))
    symbols: dict[int, str] = {}
    for path, spans in code.items():
        table = subprocess.check_output(["nm", "-p", "--defined-only", path], text=True)
        found = [(bases[path] + int(offset, 16), name) for offset, name in _OWN_SYMBOL.findall(table)]
        symbols.update(pair for addresses in spans for pair in found if pair[0] in addresses)
    if not symbols:
        return
    library = str(folder / "breakpoints.so")
    compiler = ["c++", "-O1", "-w", "-shared", "-fPIC", "-xc++", "-", "-o", library]
    subprocess.run(compiler, input=_BREAKPOINTS, text=True, check=True)
    places = sorted(symbols)
    edges = [edge for spans in code.values() for span in spans for edge in (span.start, span.stop)]
    (folder / "symbols").write_text("\n".join(symbols[place] for place in places))
    (folder / "hits").write_bytes(bytes(len(places)))
    ctypes.CDLL(library).arm(
        *((ctypes.c_long * len(places))(*places), ctypes.c_long(len(places))),
        *((ctypes.c_long * len(edges))(*edges), ctypes.c_long(len(edges))),
        os.fsencode(folder / "hits"),
    )


def _watch_python(homes: list[Path], folder: Path) -> None:
    seen: dict[int, CodeType] = {}
    records = (folder / "python").open("ab", buffering=0)

    def note(frame: FrameType, event: str, value: object) -> None:
        code = frame.f_code
        if id(code) not in seen:
            seen[id(code)] = code
            for home in homes if code.co_flags & CO_OPTIMIZED else ():  # Not the body of a module or class.
                if code.co_filename.startswith(f"{home}{os.sep}"):
                    name = getattr(code, "co_qualname", code.co_name).partition(".<locals>")[0]
                    file = Path(code.co_filename).relative_to(home.parent).as_posix()
                    records.write(f"{file}\t{'.'.join(name.split('.')[-2:])}\n".encode())

    threading.setprofile(note)
    sys.setprofile(note)


def _run_watched(folder: Path, packages: str, command: list[str]) -> None:
    is_module = command[0] == "-m"
    sys.argv = command[is_module:]
    sys.path.insert(0, os.getcwd() if is_module else os.path.dirname(os.path.abspath(command[0])))
    # What importing runs is the same for every script, and so is no clue.
    homes = [Path(str(__import__(name).__file__)).parent for name in packages.split(",")]
    checkouts = (above for above in homes[0].resolve().parents if (above / ".git").exists())
    # An environment may lie in a checkout of something else.
    root = homes[0] if homes[0].parent.name.endswith("-packages") else next(checkouts, homes[0])
    # This needs Linux on x86-64, `nm` and a compiler. Without them, the Python calls are still of use.
    with suppress(OSError, subprocess.CalledProcessError):
        _watch_compiled_code(root, folder)
    _watch_python(homes, folder)
    if is_module:
        runpy.run_module(command[1], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(command[0], run_name="__main__")


def _calls(folder: Path) -> set[tuple[str, ...]]:
    """Pairs of a file and a function. Compiled functions have no file."""
    calls: set[tuple[str, ...]] = set()
    with suppress(OSError):
        calls.update(tuple(row.split("\t")) for row in (folder / "python").read_text("utf-8").splitlines())
        hits = (folder / "hits").read_bytes()
        for at, symbol in enumerate((folder / "symbols").read_text().splitlines()):
            calls.update(("", name) for name in (names_of_symbol(symbol) if hits[at] else ()))
    return calls


def main() -> None:
    if given := os.environ.pop(_FOLDER, None):
        _run_watched(Path(given), sys.argv[1], sys.argv[2:])
        return
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(name).resolve()
        subprocess.run([sys.executable, *sys.argv], env={**os.environ, _FOLDER: str(folder)})
        # Packed, because only the end of a long output is kept.
        packed = zlib.compress(json.dumps(sorted(_calls(folder))).encode())
        print(f"\n{MARK}{base64.b64encode(packed).decode()}")


if __name__ == "__main__":
    main()
