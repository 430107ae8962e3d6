"""Check the file names in a bundle. A stranger may have written them, and none may leave its folder on any system."""

import re
from collections.abc import Iterable

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f\\:*?"<>|]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_PART_BYTES = 255
MAX_NAME_BYTES = 1024


def name_problem(name: str) -> str | None:
    """Return what is wrong with the name, as the end of a sentence, or None if it is safe."""
    if name.startswith("/"):
        return "is an absolute path"
    if found := _FORBIDDEN.search(name):
        return f"holds the character {found.group()!r}"
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        return "is too long"
    for part in name.split("/"):
        if part == "..":
            return "leaves the folder"
        # Windows drops trailing dots and spaces.
        if not part or part != part.rstrip(". "):
            return "has a part that is empty, or ends in a dot or a space"
        if len(part.encode(errors="replace")) > MAX_PART_BYTES:
            return "is too long"
        if part.lower() == ".git" or _WINDOWS_DEVICE.fullmatch(part):
            return f"uses the reserved name {part}"
    return None


def check_file_names(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if problem := name_problem(name):
            raise ValueError(f"the file name {name[:200]!r} {problem}")
        if name in seen:
            raise ValueError(f"the file name {name!r} is used twice")
        seen.add(name)
    for name in seen:
        folder = name
        while folder := folder.rpartition("/")[0]:
            if folder in seen:
                raise ValueError(f"{folder!r} is both a file and a folder")
