"""The system that a run was made on. A pass counts only on one where the failure has been seen."""

import platform
import re
from functools import cache

from reprokit.bundle.environment import System
from reprokit.bundle.model import Bundle
from reprokit.execute.launch import Backend
from reprokit.execute.outcome import Outcome
from reprokit.oracle.needs import needs_of
from reprokit.probe import nvcc
from reprokit.probe.events import ToolkitFacts

# Linux comes first, because WSL names Windows too.
_SYSTEMS = {
    "Linux": r"linux|ubuntu|debian|centos|fedora|rhel|red hat|wsl",
    "Windows": r"windows|\bwin ?\d",
    "macOS": r"mac ?os|darwin|os ?x",
}
_PROCESSORS = {"x86-64": r"x86[-_]64|amd64|\bx64", "Arm": r"aarch64|arm64|apple m\d"}
_host_toolkit = cache(nvcc.toolkit_version)


def _system(description: str, toolkit: str | None) -> System:
    def named(patterns: dict[str, str]) -> str | None:
        return next((name for name in patterns if re.search(patterns[name], description, re.I)), None)

    release = re.search(r"\d+\.\d+", toolkit or "")
    return System(os=named(_SYSTEMS), processor=named(_PROCESSORS), toolkit=release[0] if release else None)


def recorded_system(bundle: Bundle) -> System:
    environment = bundle.environment
    return _system(environment.os or "", environment.toolkit if needs_of(bundle).toolkit else None)


def system_of_run(bundle: Bundle, outcome: Outcome, backend: Backend) -> System:
    on_host, facts = backend.container_python() is None, outcome.events.first(ToolkitFacts)
    # A run that crashed did not get to say which toolkit it had.
    toolkit = facts.version if facts else _host_toolkit() if on_host and needs_of(bundle).toolkit else None
    return _system(f"{platform.system() if on_host else 'Linux'} {platform.machine()}", toolkit)


def difference(here: System, there: System) -> str | None:
    """Such as "Linux, but the failure was seen on Windows". What is unknown on either side is not compared."""
    for name, prefix in (("os", ""), ("processor", ""), ("toolkit", "CUDA ")):
        ours, theirs = getattr(here, name), getattr(there, name)
        if ours and theirs and ours != theirs:
            return f"{prefix}{ours}, but the failure was seen on {prefix}{theirs}"
    return None
