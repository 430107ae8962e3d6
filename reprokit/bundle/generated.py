"""Prepare generated code for comparison."""

import re

_PLACES = re.compile(r"^(?:; ModuleID|source_filename|#line |[ \t]*\.file ).*\n?", re.MULTILINE)
# LLVM's metadata holds addresses, and one new node renumbers all that follow.
_METADATA_LINES = re.compile(
    r"^(?:![\w.]+ = |[ \t]*(?:#dbg_|(?:tail )?call void @llvm\.dbg\.)).*\n?", re.MULTILINE
)
_METADATA_USES = re.compile(r",? ![\w.]{1,40} !\d+")


def comparable(source: str) -> str:
    """Remove the file names and metadata that differ even between two runs of one compiler on one kernel."""
    return _METADATA_USES.sub("", _METADATA_LINES.sub("", _PLACES.sub("", source)))
