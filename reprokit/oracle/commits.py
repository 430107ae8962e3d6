"""Where commits are built and run, for every command that needs one."""

import re
from contextlib import ExitStack
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from reprokit.builder.builder import Builder
from reprokit.builder.environments import Installer
from reprokit.builder.project import Project
from reprokit.builder.recipe import Recipe
from reprokit.builder.repository import Repository
from reprokit.builder.sandbox import Host, Sandbox
from reprokit.bundle.model import Bundle
from reprokit.execute.launch import Backend
from reprokit.oracle.backends import choose_backend
from reprokit.oracle.experiment import Evidence
from reprokit.progress import Progress
from reprokit.runtime.packages import find_python

_SOFTWARE_VULKAN = "/opt/software-vulkan.json"
"""Where `containers/vulkan.Dockerfile` keeps Mesa's software device."""


@dataclass(frozen=True)
class Setup:
    """Enough to make the same builder on another machine."""

    bundle: Bundle
    location: str
    recipe: Recipe
    in_container: bool
    image: str | None
    trusted: bool
    cache_bytes: int


def open_builder(
    setup: Setup, repository: Repository, leases: ExitStack, progress: Progress
) -> tuple[Backend, Builder]:
    """A builder, and the backend that can run what it builds."""
    backend, sandbox = _open_place(setup, progress)
    leases.callback(sandbox.stop)
    python = backend.container_python() or find_python(setup.bundle.environment.python)[1]
    vulkan = setup.bundle.environment.vulkan
    on_software = vulkan and vulkan.drivers and all(driver.software for driver in vulkan.drivers)
    in_our_image = setup.in_container and not setup.image and setup.recipe.uses("vulkan")
    variables = {"VK_ICD_FILENAMES": _SOFTWARE_VULKAN} if on_software and in_our_image else {}
    install = Installer(python, setup.in_container, setup.bundle, progress)
    return backend, Builder(repository, setup.recipe, sandbox, install, python, variables, progress)


def _open_place(setup: Setup, progress: Progress) -> tuple[Backend, Sandbox]:
    if not setup.in_container:
        return choose_backend(setup.bundle, "venv", trust=setup.trusted), Host()
    from reprokit.builder.container import Container
    from reprokit.execute import engine
    from reprokit.execute.container import DockerBackend

    client, variant = engine.connect(), "vulkan" if setup.recipe.uses("vulkan") else "build"
    name = setup.image or engine.build_image(client, variant, setup.bundle.environment.python, progress)
    image = engine.open_image(client, name, progress)
    wants_nvcc = setup.bundle.failure.stage == "cuda-compiler"
    return DockerBackend(client, image, wants_nvcc), Container(client, image.id)


def lacking_extra(seen: Evidence, project: Project) -> str | None:
    """The optional package that the run lacked. The commit must declare it, or we might install a stranger's."""
    failure = seen.outcome.failure if seen.outcome and seen.verdict == "unavailable" else None
    missing = re.match(r"No module named '(\w+)'", failure.message) if failure else None
    name = canonicalize_name(missing[1]) if missing else None
    return name if name in project.declared.extras else None
