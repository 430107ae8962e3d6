"""Files attached to a GitHub issue. They are a stranger's data, so their number and size are limited."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from reprokit.bundle.names import check_file_names
from reprokit.bundle.reproducer import LeftOut
from reprokit.errors import ReprokitError

MOST_DOWNLOADS = 10
MOST_FILES = 100
MOST_BYTES = 25 << 20
"""For all the files together, unpacked."""
_SERVER = "https://github.com"
_ATTACHMENT = r"(?P<path>(?:user-attachments|\w[\w-]*/\w[\w.-]*)/files/\d+/(?P<name>\w(?:[\w.%+-]*\w)?))"
_LITTER = {"__MACOSX", "__pycache__", ".DS_Store", ".git"}
_TOO_LARGE = f"attached files may come to {MOST_BYTES >> 20} MiB in all"


@dataclass
class Attached:
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def room(self) -> int:
        return MOST_BYTES - sum(map(len, self.files.values()))

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.append(LeftOut(path=ascii(name[:200])[1:-1], reason=reason))

    def add(self, name: str, read: Callable[[int], bytes]) -> None:
        """`read` takes the most bytes to return. An archive's own word for a size is not believed."""
        try:
            check_file_names([*self.files, name])
        except ValueError as error:
            return self.leave_out(name, str(error))
        if len(raw := read(self.room + 1)) > self.room:
            return self.leave_out(name, _TOO_LARGE)
        self.files[name] = raw


def attachment_links(text: str) -> dict[str, str]:
    """Each file's name, by its address. Links to anywhere but GitHub's own store are ignored."""
    server = (os.environ.get("GITHUB_SERVER_URL") or _SERVER).rstrip("/")
    found = re.finditer(rf"(?:{re.escape(_SERVER)}|{re.escape(server)})/{_ATTACHMENT}", text, re.ASCII)
    return {f"{server}/{each['path']}": unquote(each["name"]) for each in found}


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Without the one folder that people often zip everything in."""
    entries = [e for e in archive.infolist() if not e.is_dir() and not _LITTER & {*e.filename.split("/")}]
    tops = {entry.filename.partition("/")[:2] for entry in entries}
    folder = "".join(tops.pop()) if len(tops) == 1 else ""
    for entry in entries:
        yield entry.filename.removeprefix(folder if folder.endswith("/") else ""), entry


def _unpack(name: str, raw: bytes, attached: Attached) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            for count, (inner, entry) in enumerate(_members(archive), len(attached.files)):
                if count >= MOST_FILES:
                    return attached.leave_out(name, f"only the first {MOST_FILES} attached files are read")
                # Python can limit how much these two unpack at once.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    attached.leave_out(inner, "it is compressed in an unusual way")
                    continue
                with archive.open(entry) as stream:
                    attached.add(inner, stream.read)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        attached.leave_out(name, f"it cannot be unpacked: {error}")


def collect(links: dict[str, str], download: Callable[[str, int], bytes]) -> Attached:
    attached = Attached()
    for number, (address, name) in enumerate(links.items()):
        if number == MOST_DOWNLOADS:
            attached.leave_out(name, f"only the first {MOST_DOWNLOADS} attachments are fetched")
            break
        try:
            raw = download(address, MOST_BYTES)
        except ReprokitError as error:
            attached.leave_out(name, str(error))
            continue
        path = PurePosixPath(name)
        if path.suffix.lower() == ".zip":
            _unpack(name, raw, attached)
        else:
            # GitHub refuses most endings, so people attach `model.onnx` as `model.onnx.txt`.
            is_disguised = path.suffix == ".txt" and PurePosixPath(path.stem).suffix[1:].isalpha()
            attached.add(path.stem if is_disguised else name, io.BytesIO(raw).read)
    return attached
