"""The files of a shared store: a folder, an S3 bucket, or a web server. One that fails is left alone after that."""

import os
import uuid
from http import HTTPStatus
from typing import Any

import fsspec

from reprokit.bundle.redaction import redact
from reprokit.errors import InputError
from reprokit.progress import Progress

_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE = 10, 30


class Remote:
    """Each library has errors of its own, and none of them may end a build. So all are caught here."""

    def __init__(self, address: str, say: Progress) -> None:
        self.address, self._say = redact(address), say
        scheme = address.partition("://")[0] if "://" in address else "file"
        if scheme not in ("file", "s3", "http", "https") or "::" in address.partition("[")[0]:
            raise InputError(
                f"{self.address} is not a store; give a folder, s3://BUCKET/PATH or an https:// address"
            )
        self._files, self._root = fsspec.url_to_fs(address.rstrip("/") or address, **_options(scheme))
        self._is_folder, self.readable, self.writable = scheme == "file", True, not scheme.startswith("http")
        self._was_refused = False

    def read(self, name: str) -> bytes | None:
        try:
            return self._files.cat_file(f"{self._root}/{name}") if self.readable else None
        except FileNotFoundError:
            return None
        except Exception as error:
            # S3 gives this answer for a missing file too, to whoever may not list the bucket.
            if isinstance(error, PermissionError) or getattr(error, "status", None) == HTTPStatus.FORBIDDEN:
                if not self._was_refused:
                    self._say(f"Warning: the store {self.address} refused a file, which may just be missing")
                self._was_refused = True
                return None
            self.readable = self.writable = False
            self._say(
                f"Warning: going on without the store {self.address}, which cannot be read: {_why(error)}"
            )
            return None

    def has(self, name: str) -> bool:
        try:
            return self.readable and bool(self._files.isfile(f"{self._root}/{name}"))
        except Exception:
            return False

    def write(self, name: str, content: bytes) -> bool:
        """The file appears whole or not at all."""
        if not self.writable:
            return False
        path = f"{self._root}/{name}"
        draft = f"{path}.{uuid.uuid4().hex}.partial" if self._is_folder else path
        try:
            self._files.pipe_file(draft, content)
            if self._is_folder:
                os.replace(draft, path)
        except Exception as error:
            self.writable = False
            self._say(f"Warning: builds are not added to the store {self.address}: {_why(error)}")
        return self.writable


def _options(scheme: str) -> dict[str, Any]:
    if scheme == "file":
        return {"auto_mkdir": True}
    if scheme == "s3":
        limits = {"connect_timeout": _SECONDS_TO_CONNECT, "read_timeout": _SECONDS_OF_SILENCE}
        return {"use_listings_cache": False, "config_kwargs": {**limits, "retries": {"max_attempts": 1}}}
    import aiohttp

    timeout = aiohttp.ClientTimeout(sock_connect=_SECONDS_TO_CONNECT, sock_read=_SECONDS_OF_SILENCE)
    return {"client_kwargs": {"timeout": timeout, "trust_env": True}}


def _why(error: Exception) -> str:
    return redact(" ".join(str(error).split())[:300] or type(error).__name__)
