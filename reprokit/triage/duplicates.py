"""Whether two bundles from different people show one bug."""

import re

from reprokit.bundle.model import Bundle
from reprokit.failure.kinds import policy
from reprokit.failure.signature import same_failure


def same_bug(a: Bundle, b: Bundle) -> bool:
    """If neither a message nor a crash in TVM identifies the bug, the scripts must match but for their numbers."""
    if policy(a.failure).known_by_message and a.failure.message:
        return same_failure(a.failure, b.failure) or same_failure(b.failure, a.failure)

    def words(bundle: Bundle) -> list[list[str]]:
        form = (bundle.shrink and bundle.shrink.original) or bundle.reproducer
        return sorted(re.findall(r"[A-Za-z_]+", text) for text in form.files.values())

    in_tvm = a.failure.kind == "crash" and any(frame.origin == "tvm" for frame in a.failure.frames)
    return same_failure(a.failure, b.failure) and (in_tvm or words(a) == words(b))
