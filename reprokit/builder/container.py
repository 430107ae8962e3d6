"""Builds in a container that has no network and can write only to the work tree and the object store."""

import codecs
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import docker.errors
from docker.client import DockerClient
from docker.types import LogConfig, Mount
from docker.utils.socket import frames_iter

from reprokit.errors import MachineError
from reprokit.system import container_path, container_user

LABEL = "reprokit.build"


class Container:
    on_host = False

    def __init__(self, client: DockerClient, image_id: str) -> None:
        self._client, self.identity = client, image_id
        self._running: set[str] = set()

    def start(
        self, arguments: Sequence[str], writable: Iterable[Path], readable: Iterable[Path]
    ) -> Generator[str, None, None]:
        mounts = [Mount(container_path(path), str(path), type="bind", read_only=True) for path in readable]
        mounts += [Mount(container_path(path), str(path), type="bind") for path in writable]
        try:
            user = container_user(self._client.info().get("SecurityOptions") or ())
            container = self._client.containers.create(
                self.identity,
                list(arguments),
                entrypoint="python3",
                labels={LABEL: "1"},
                mounts=mounts,
                tmpfs={"/tmp": "rw,exec,mode=1777"},
                # The image does not know our user, and Python asks this variable first.
                environment={"HOME": "/tmp", "USER": "reprokit"},
                read_only=True,
                network_mode="none",
                user="{}:{}".format(*user),
                cap_drop=["ALL"],
                security_opt=["no-new-privileges"],
                log_config=LogConfig(type="none"),
                use_config_proxy=False,
                # Its input closes with our socket, however we end. The build then stops, and the engine clears it.
                stdin_open=True,
                auto_remove=True,
            )
            yield from self._attend(str(container.id))
        except (docker.errors.DockerException, OSError) as error:
            raise MachineError(f"the build's container failed: {error}") from None

    def _attend(self, name: str) -> Generator[str, None, None]:
        self._running.add(name)
        try:
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            socket: Any = self._client.api.attach_socket(name, streams)
            self._client.api.start(name)
            decode, pending = codecs.getincrementaldecoder("utf-8")("replace").decode, ""
            for _, chunk in frames_iter(socket, tty=False):  # type: ignore[no-untyped-call]
                *lines, pending = (pending + decode(chunk)).split("\n")
                yield from (f"{line}\n" for line in lines)
        finally:
            self._remove(name)

    def _remove(self, name: str) -> None:
        self._running.discard(name)
        with suppress(docker.errors.DockerException, OSError):
            self._client.api.remove_container(name, force=True)

    def stop(self) -> None:
        for name in list(self._running):
            self._remove(name)
