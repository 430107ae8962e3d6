"""Python runs this at start-up when its folder is on PYTHONPATH. It starts the probe and steps aside."""

import os
import sys


def _start_probe(folder: str) -> None:
    # Under another name, so that the user's interpreter needs no reprokit and their own is not hidden.
    package = type(sys)("_reprokit_probe")
    package.__path__ = [folder]
    sys.modules[package.__name__] = package
    __import__("_reprokit_probe.bytecode", fromlist=["install"]).install()
    __import__("_reprokit_probe.watch", fromlist=["start"]).start()


def _run_hidden_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
try:
    _start_probe(os.path.dirname(_here))
finally:
    _run_hidden_sitecustomize()
