"""Finds, right after configuring, what would otherwise fail only once everything has been compiled."""

from __future__ import annotations

import os
import re

from reprokit.builder.native.job import Failed, Job, attempt

_LIBRARY_FILE = re.compile(r"/.*\.(a|so(\.\d+)*|dylib)")
_LACKS_CXX_LIBRARY = re.compile(
    r"undefined (?:reference to|symbol:) (?:\S+: )?[`']?((?:std::|_ZN?K?St)[\w:]+)"
)


def check_libraries(job: Job, commands: str) -> None:
    """Raise `Failed` if a link among these commands names a library that is missing or does not fit."""
    tried: set[tuple[str, ...]] = set()
    for words in (line.split() for line in commands.splitlines() if line.startswith(": && ")):
        if "-o" not in words:
            continue
        ours = (job.source, job.scratch, job.build)
        for path in (word for word in words if _LIBRARY_FILE.fullmatch(word) and not word.startswith(ours)):
            if not os.path.exists(path):
                raise _missing(path)
            if path.endswith(".a") and _is_from_package(job, path) and (path,) not in tried:
                tried.add((path,))
                _check_archive(job, words, path)
        folders = [word for word in words if word.startswith("-L")]
        # A folder in the tree may gain libraries during the build.
        if any(not os.path.isabs(folder[2:]) or folder[2:].startswith(ours) for folder in folders):
            continue
        for name in (word[2:] for word in words if re.fullmatch(r"-l[\w.+-]+", word)):
            command = (
                words[2],
                "-shared",
                *folders,
                f"-l{name}",
                "-o",
                os.path.join(job.scratch, "nothing.so"),
            )
            if command not in tried:
                tried.add(command)
                said = attempt(command, job.build, {"LC_ALL": "C"})[1]
                if re.search(
                    rf"(cannot find|not found)\b.*{re.escape(name)}|{re.escape(name)}\W+not found", said
                ):
                    raise _missing(f"-l{name}")


def _is_from_package(job: Job, path: str) -> bool:
    return "/site-packages/" in path or path.startswith(tuple(job.import_paths))


def _check_archive(job: Job, link: list[str], path: str) -> None:
    """A static library from the package index may have been compiled against a newer C++ library than ours."""
    chosen = [word for word in link if word.startswith(("-fuse-ld=", "-stdlib=", "-L"))]
    whole = ["-Wl,--no-undefined,--whole-archive", path, "-Wl,--no-whole-archive"]
    command = [link[2], "-shared", *chosen, *whole, "-o", os.path.join(job.scratch, "nothing.so")]
    if lacking := _LACKS_CXX_LIBRARY.search(attempt(command, job.build, {"LC_ALL": "C"})[1]):
        name = os.path.basename(path)
        raise Failed(
            "configure", f"error: {name} needs {lacking[1]}, which this compiler's C++ library lacks"
        )


def _missing(library: str) -> Failed:
    return Failed("configure", f"error: the build would link {library}, which is not installed")
