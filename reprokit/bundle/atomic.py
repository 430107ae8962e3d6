"""Write files atomically: if the writer is killed, a file is either complete or unchanged."""

import hashlib
import itertools
import os
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reprokit.errors import InputError, MachineError


def write(path: Path, content: str | bytes) -> None:
    with _write_lock(path):
        _replace(path, content)


@contextmanager
def rewriting(path: Path) -> Iterator[Callable[[str], None]]:
    """Lock `path` and yield a function that writes it, so that no one else writes between our read and our write."""
    with _write_lock(path):
        yield lambda text: _replace(path, text)


def write_keeping_earlier(path: Path, text: str) -> Path | None:
    """Write `text`. If a different file was there, keep it under a numbered name, and return that name."""
    with _write_lock(path):
        kept = None
        if path.is_file() and path.read_bytes() != text.encode():
            names = (path.with_name(f"{path.stem}.{n}{path.suffix}") for n in itertools.count(1))
            kept = next(name for name in names if not name.exists())
        _replace(path, text, keep_as=kept)
    return kept


@contextmanager
def _write_lock(path: Path) -> Iterator[None]:
    from filelock import FileLock

    _lock_folder().mkdir(exist_ok=True)
    with FileLock(_lock_folder() / _short_hash(os.path.realpath(path))):
        yield


def _lock_folder() -> Path:
    return Path(tempfile.gettempdir(), f"reprokit-locks-{_short_hash(Path.home())}")


def _draft_of(target: Path) -> Path:
    """Name the temporary file. The name is fixed, so the next writer replaces one that a killed writer left."""
    return target.parent / f".reprokit-{_short_hash(platform.node(), _lock_folder(), target.name)}.partial"


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:16]


def _replace(path: Path, content: str | bytes, keep_as: Path | None = None) -> None:
    raw = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))  # `resolve` would raise on a loop of links.
    draft = _draft_of(target)
    try:
        if path.exists() and not path.is_file():  # Renaming onto /dev/null would replace the device.
            path.write_bytes(raw)
            return
        draft.unlink(missing_ok=True)
        with draft.open("xb") as stream:
            stream.write(raw)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        if keep_as:
            _keep(target, keep_as)
        draft.replace(target)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    except OSError as error:
        raise MachineError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if os.path.isfile(draft):
            draft.unlink()


def _keep(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)
    except OSError:
        shutil.move(path, copy)
