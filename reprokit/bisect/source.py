"""Which repository to search, and what the bundle already suggests about the direction."""

import os
from pathlib import Path

from reprokit.builder import history
from reprokit.builder.repository import Repository, git_or_nothing, is_url
from reprokit.bundle.model import Bundle
from reprokit.errors import InputError

_USUALLY = 0.8
_ALMOST_SURELY = 0.95


def default_repository(bundle: Bundle, *, trusted: bool) -> str:
    """Building runs the repository's code, so only a trusted bundle gets to name one."""
    tvm = bundle.environment.tvm
    recorded = Path(os.path.expanduser(tvm.checkout.path)) if tvm.checkout else None
    if trusted and recorded and (recorded / ".git").exists():
        return str(recorded)
    top = git_or_nothing(Path.cwd(), "rev-parse", "--show-toplevel")
    named = tvm.repository if tvm.repository and is_url(tvm.repository) else None
    # The user's own project is a checkout too, but it is not where TVM comes from.
    if top and (not named or Path(top, "python/tvm").is_dir() or _has_commit(Path(top), tvm.commit)):
        return top
    if trusted and named:
        return named
    hint = f" (the bundle names {named[:200]}, but was not captured here)" if named else ""
    raise InputError(f"say which repository to search with --repo PATH|URL{hint}, or pass --releases-only")


def _has_commit(folder: Path, commit: str | None) -> bool:
    return bool(commit and commit.isalnum() and git_or_nothing(folder, "cat-file", "-t", commit))


def chance_of_regression(
    bundle: Bundle, repository: Repository, old: str, new: str, *, swapped: bool
) -> float:
    """The bundle's own TVM fails, so the end nearer to it probably does. Else GOOD..BAD is taken at its word."""
    tvm = bundle.environment.tvm
    for name in (tvm.commit, tvm.version):
        if name and name[0].isalnum() and (own := history.find_commit(repository, name)):
            if history.is_ancestor(repository, own, old):
                return 1 - _ALMOST_SURELY
            if history.is_ancestor(repository, new, own):
                return _ALMOST_SURELY
    return 1 - _USUALLY if swapped else _USUALLY
