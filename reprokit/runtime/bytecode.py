"""Tell the probe where to keep the bytecode of libraries. `probe/bytecode.py` explains why."""

from reprokit.probe.bytecode import FOLDER_VARIABLE
from reprokit.runtime.cache import COMPLETE, cache_folder


def bytecode_variables() -> dict[str, str]:
    """Return the variables for a trial on the host. There are none if the cache cannot be written."""
    try:
        folder = cache_folder("bytecode", "python")
        (folder / COMPLETE).touch()
    except OSError:
        return {}
    return {FOLDER_VARIABLE: str(folder)}
