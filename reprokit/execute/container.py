"""The `docker` backend: a trial in a container that can reach nothing and keep nothing."""

import contextlib
import json
import os
import threading
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import docker.errors
from docker.client import DockerClient
from docker.types import DeviceRequest, LogConfig, Mount, Ulimit
from pydantic import BaseModel, ValidationError

from reprokit.execute import janitor
from reprokit.execute.engine import EngineError, Image, engine_errors
from reprokit.execute.launch import PROBE_FOLDER, Exit, Launch
from reprokit.probe import collect, nvcc
from reprokit.runtime.model import Runtime

LABEL = "reprokit.trial"
MOST_PROCESSES = 1024
MOST_OUTPUT_BYTES = 2 << 30
SCRATCH_BYTES = 4 << 30
DEFAULT_MEMORY = 8 << 30

_MOST_REPORT_BYTES = 3 * collect.MOST_BYTES
_SECONDS_OF_GRACE = 30
_NOBODY = 65534
_PROBE, _INPUT, _WORK, _RECORDS = "/reprokit/probe", "/reprokit/input", "/tmp/work", "/tmp/records"
_TOOLKIT = "/usr/local/cuda"


def _user() -> str:
    """The user's own ids can read their cache. Root's would be privileged."""
    own = (os.getuid(), os.getgid()) if hasattr(os, "getuid") else (0, 0)
    return ":".join(str(number or _NOBODY) for number in own)


def _host_toolkit() -> Path | None:
    program = nvcc.find()
    homes = [Path(program).resolve().parent.parent, Path(_TOOLKIT).resolve()] if program else []
    return next((home for home in homes if (home / "nvvm").is_dir()), None)


@dataclass(frozen=True)
class DockerBackend:
    client: DockerClient
    image: Image
    wants_nvcc: bool = False
    """Lend the host's CUDA toolkit, read-only, when the image has none."""
    name: str = "docker"

    def container_python(self) -> str | None:
        return self.image.python

    def execute(self, launch: Launch, runtime: Runtime) -> Exit:
        name = f"reprokit-{uuid.uuid4().hex[:16]}"
        for path in (launch.folder, *launch.folder.rglob("*")):
            path.chmod(path.stat().st_mode | (0o555 if path.is_dir() else 0o444))
        with janitor.guarding("container", name):
            try:
                with engine_errors("the container did not run"):
                    self.client.containers.create(self.image.id, name=name, **self._options(launch, runtime))
                    return self._run(name, launch)
            except EngineError as error:
                lacks_gpu = launch.needs_gpu and "device driver" in str(error)
                return Exit(not_started="the engine has no GPU to pass through" if lacks_gpu else str(error))
            finally:
                self._remove(name)

    def _remove(self, name: str) -> None:
        with contextlib.suppress(docker.errors.DockerException, OSError):
            self.client.api.remove_container(name, force=True, v=True)

    def _options(self, launch: Launch, runtime: Runtime) -> dict[str, Any]:
        mounts = {str(path): path for path in (*runtime.mounts, *runtime.import_paths)}
        mounts |= {_PROBE: PROBE_FOLDER, _INPUT: launch.folder}
        toolkit = _host_toolkit() if self.wants_nvcc and not self.image.has_nvcc else None
        if toolkit:
            mounts[_TOOLKIT] = toolkit
        memory = min(launch.memory_limit or DEFAULT_MEMORY, 4 * DEFAULT_MEMORY)
        gpus = [DeviceRequest(count=-1, capabilities=[["gpu"]])] if launch.needs_gpu else []
        scratch = {"/tmp": f"rw,exec,nosuid,nodev,size={SCRATCH_BYTES},mode=1777"}
        if any(place.startswith("/root/") for place in mounts):
            # The image's own /root would keep an unprivileged user from the mounts beneath it.
            scratch["/root"] = f"rw,size=1m,uid={_user().partition(':')[0]}"
        return {
            "entrypoint": ["python3", "-I", "-S", f"{_PROBE}/inside.py"],
            "command": [json.dumps(self._plan(launch, runtime))],
            "labels": {LABEL: "1"},
            "mounts": [Mount(to, str(path), type="bind", read_only=True) for to, path in mounts.items()],
            "tmpfs": scratch,
            "read_only": True,
            "network_mode": "none",
            "user": _user(),
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges"],
            "mem_limit": memory,
            "memswap_limit": memory,
            "pids_limit": MOST_PROCESSES,
            "ulimits": [Ulimit(name="core", soft=0, hard=0)],
            "log_config": LogConfig(type="none"),
            "device_requests": gpus,
            "init": False,
            "auto_remove": True,
            "detach": True,
            "use_config_proxy": False,
        }

    def _plan(self, launch: Launch, runtime: Runtime) -> dict[str, Any]:
        folders = [
            f"{_PROBE}/site",
            *map(str, runtime.import_paths),
            *(f"{_WORK}/{p}" for p in launch.import_paths),
        ]
        variables = {**launch.variables, **runtime.variables, **launch.probe_variables(_RECORDS)}
        return {
            "command": list(launch.command),
            "variables": {**variables, "PYTHONPATH": ":".join(folders), "HOME": "/tmp"},
            "input": _INPUT,
            "folder": _WORK,
            "records": _RECORDS,
            "programs": "/tmp/bin",
            "toolkit": _TOOLKIT,
            "time_limit": launch.time_limit,
            "logs": bool(launch.fail_on),
        }

    def _run(self, name: str, launch: Launch) -> Exit:
        result, report = Exit(output=launch.new_output(), folder=_WORK), bytearray()
        stream: Any = self.client.api.attach(name, stream=True, demux=True)
        # The limit inside is for taking stacks. This one holds whatever the trial does to that process.
        backstop = threading.Timer((launch.time_limit or 3600) + _SECONDS_OF_GRACE, self._remove, [name])
        backstop.daemon = True
        try:
            self.client.api.start(name)
            backstop.start()
            for output, records in stream:
                result.output.feed(output or b"")
                report += records or b""
                if result.output.size > MOST_OUTPUT_BYTES or len(report) > _MOST_REPORT_BYTES:
                    return Exit(not_started="the run went over the limit on output")
        finally:
            backstop.cancel()
            with contextlib.suppress(OSError, docker.errors.DockerException):
                stream.close()
        result.output.close()
        return _with_report(result, bytes(report))


class _Report(BaseModel):
    """What the container's first process says of the run."""

    status: int | None = None
    timed_out: bool = False
    out_of_memory: bool = False
    seconds: float = 0.0
    records: dict[str, str] = {}
    logs: dict[str, str] = {}
    not_started: str = "the container gave no exit status"


def _with_report(result: Exit, report: bytes) -> Exit:
    try:
        told = _Report.model_validate_json(report)
    except ValidationError:
        last_words = report[-200:].decode(errors="replace").strip().rpartition("\n")[2]
        return Exit(
            not_started=f"the container was stopped, or ran out of memory, before it reported. {last_words}".strip()
        )

    ended = told.status is not None or told.timed_out
    return replace(result, **{**told.model_dump(), "not_started": None if ended else told.not_started[:300]})
