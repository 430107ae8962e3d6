"""Convert a reproducer's files between bytes on disk and text in the bundle."""

import base64
import binascii
import io
import tokenize
from collections.abc import Callable
from pathlib import Path

from reprokit.bundle.reproducer import Reproducer
from reprokit.bundle.text import is_plain
from reprokit.errors import InputError


def _source_encoding(raw: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(raw).readline)[0]


def as_text(name: str, raw: bytes) -> str | None:
    """Return the file's content as text, or None if it has to be stored as bytes to survive unchanged."""
    try:
        if name.endswith(".py"):
            # Line endings and a byte order mark make no difference to Python. A coding line stays in the text.
            return raw.decode(_source_encoding(raw)).replace("\r\n", "\n")
        text = raw.decode()
    except (UnicodeDecodeError, SyntaxError, LookupError):
        return None
    return text if is_plain(text) else None


def as_base64(raw: bytes) -> str:
    return base64.encodebytes(raw).decode()


def as_bytes(name: str, text: str) -> bytes:
    utf8 = text.encode()
    if not name.endswith(".py"):
        return utf8
    try:
        return text.encode(_source_encoding(text.encode("ascii", "replace")))
    except (UnicodeEncodeError, SyntaxError, LookupError):
        return utf8


def contents(reproducer: Reproducer) -> dict[str, bytes]:
    found = {name: as_bytes(name, text) for name, text in reproducer.files.items()}
    for name, encoded in reproducer.data.items():
        try:
            found[name] = base64.b64decode("".join(encoded.split()), validate=True)
        except (binascii.Error, ValueError):
            raise InputError(f"the file {name} under reproducer.data is not valid base64") from None
    return found


def write_files(
    reproducer: Reproducer,
    folder: Path,
    *,
    overwrite: bool = False,
    write: Callable[[Path, bytes], object] = Path.write_bytes,
) -> list[Path]:
    """Write the files into `folder`. Nothing is written if a link leads out of it, or if a file is in the way."""
    root = folder.resolve()
    planned = {folder / name: raw for name, raw in contents(reproducer).items()}
    for path, raw in planned.items():
        if not path.resolve().is_relative_to(root):
            raise InputError(f"{path} leads out of {folder} through a link")
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            raise InputError(f"cannot write {path}: a file or folder of that name is in the way")
        if path.exists() and not overwrite and path.read_bytes() != raw:
            raise InputError(
                f"{path} exists and differs from the bundle's file; choose another folder or pass --force"
            )
    folder.mkdir(parents=True, exist_ok=True)
    programs = {folder / word for word in reproducer.command[:1]}
    for path, raw in planned.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, raw)
        if path in programs:
            path.chmod(0o755)
    return list(planned)
