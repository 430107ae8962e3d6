"""What a warm parent may import on a script's behalf."""

import ast

from reprokit import compilers
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.forked import LIBRARIES
from reprokit.source.file import python_sources

SAFE_BEFORE_A_FORK = (*compilers.PACKAGES, *LIBRARIES)

# Modules that load only on first use, each with a word that shows that the script will need it.
_LAZY = {
    "numpy": {"numpy.random": "", "numpy.testing": ""},
    "torch": {"torch._dynamo": "export", "torch.export._trace": "export"},
    "tvm": {"tvm.relax.script.parser": "relax"},
}


def preloads(reproducer: Reproducer) -> list[str]:
    names: list[str] = []
    for source in python_sources(reproducer.files):
        for node in source.nodes:
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    packages = {name.partition(".")[0] for name in names}.intersection(SAFE_BEFORE_A_FORK)
    text = "\n".join(reproducer.files.values())
    lazy = [
        name for package in sorted(packages) for name, word in _LAZY.get(package, {}).items() if word in text
    ]
    safe = [name for name in dict.fromkeys(names) if name.partition(".")[0] in packages]
    # `tvm.testing` looks for devices.
    testing = tuple(f"{package}.testing" for package in compilers.PACKAGES)
    return [name for name in [*safe, *lazy] if not name.startswith(testing)]
