"""What the bundle already suggests about the direction of a range."""

from reprokit.builder import history
from reprokit.builder.repository import Repository
from reprokit.bundle.model import Bundle

_USUALLY = 0.8
_ALMOST_SURELY = 0.95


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
