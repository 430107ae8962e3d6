"""The container engine, and the images that trials run in."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import docker
import docker.errors
from docker.client import DockerClient
from filelock import FileLock

from reprokit.bundle import atomic
from reprokit.errors import MachineError
from reprokit.progress import Progress
from reprokit.resources import resource_folder
from reprokit.runtime.cache import cache_folder, digest

BASE_VARIABLE = "REPROKIT_BASE_IMAGE"

_SECONDS_TO_ANSWER = 10
_SECONDS_A_REQUEST = 120
_LIMITS = {"MemoryLimit": "memory", "PidsLimit": "processes"}
_ABOUT = "import shutil, sys; print('%d.%d' % sys.version_info[:2], bool(shutil.which('nvcc')))"


class EngineError(MachineError):
    pass


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (docker.errors.DockerException, OSError) as error:
        reason = getattr(error, "explanation", None) or error
        raise EngineError(f"{doing}: {' '.join(str(reason).split())[:500]}") from None


def connect() -> DockerClient:
    with engine_errors("no Docker engine answers"):
        client = docker.from_env(timeout=_SECONDS_TO_ANSWER)
        components = [part.get("Name", "") for part in client.version().get("Components", [])]
    if any("podman" in name.lower() for name in components):
        raise EngineError(
            "the engine is Podman, which reprokit refuses: its Docker API drops some requests silently, "
            "GPUs among them, so neither a verdict nor the sandbox could be relied on"
        )
    client.api.timeout = _SECONDS_A_REQUEST
    _require_limits(client)
    return client


def _require_limits(client: DockerClient) -> None:
    """An engine that lacks a cgroup controller drops the limit and starts the container anyway."""
    with engine_errors("the Docker engine stopped answering"):
        about = client.info()
    if lacking := [what for key, what in _LIMITS.items() if about.get(key) is False]:
        raise EngineError(
            f"the Docker engine cannot limit {' or '.join(lacking)}: "
            "rootless Docker needs cgroup v2 and systemd for that"
        )


def offers_gpus(client: DockerClient) -> bool:
    with engine_errors("the Docker engine stopped answering"):
        return "nvidia" in client.info().get("Runtimes", {})


@dataclass(frozen=True)
class Image:
    name: str
    id: str
    python: str
    has_nvcc: bool


def _present(client: DockerClient, name: str) -> str | None:
    try:
        return str(client.images.get(name).id)
    except docker.errors.ImageNotFound:
        return None


def open_image(client: DockerClient, name: str, progress: Progress) -> Image:
    """Any image with `python3` on its PATH will do."""
    with engine_errors(f"cannot use the image {name}"):
        if _present(client, name) is None:
            progress(f"Pulling the image {name}")
            client.images.pull(name)
        image_id = str(_present(client, name))
        memo = cache_folder("index") / f"image-{digest(image_id)}.json"
        if not memo.exists():
            atomic.write(memo, json.dumps(_look_inside(client, image_id)))
    python, has_nvcc = json.loads(memo.read_text())
    return Image(name, image_id, python, has_nvcc == "True")


def _look_inside(client: DockerClient, image_id: str) -> list[str]:
    container = client.containers.create(image_id, ["-c", _ABOUT], entrypoint="python3", network_mode="none")
    try:
        container.start()
        container.wait()
        answer = container.logs().decode(errors="replace").split()
    finally:
        container.remove(force=True)
    if len(answer) != 2:
        raise EngineError(f"python3 does not run in the image: {' '.join(answer)[:300]}")
    return answer


def build_image(client: DockerClient, variant: str, python: str | None, progress: Progress) -> str:
    """The tag of `containers/VARIANT.Dockerfile`, built unless that recipe on that base already is."""
    recipe = (resource_folder("containers") / f"{variant}.Dockerfile").read_bytes()
    arguments = {}
    if base := os.environ.get(BASE_VARIABLE):
        arguments["BASE"] = base
    elif (version := re.match(r"3\.\d{1,2}\b", python or "")) and b"ARG PYTHON" in recipe:
        arguments["PYTHON"] = version[0]
    tag = f"reprokit-{variant}:{digest(recipe, arguments)}"
    doing = f"cannot build the {variant} image (name another base in {BASE_VARIABLE}, or use --image)"
    with FileLock(cache_folder("index") / f"image-{variant}.lock"), engine_errors(doing):
        if _present(client, tag) is None:
            progress(f"Building the image {tag}; this happens once")
            # The recipe is ours, and some engines have no bridge network.
            client.images.build(
                fileobj=io.BytesIO(recipe),
                tag=tag,
                buildargs=arguments,
                network_mode="host",
                rm=True,
                forcerm=True,
                timeout=3600,
            )
    return tag
