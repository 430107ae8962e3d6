"""The options of every command that may build a commit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from reprokit.runtime.settings import Settings

RepoOption = Annotated[
    str | None,
    typer.Option(
        "--repo",
        metavar="PATH|URL",
        help="The repository to build commits from; a clone is only read. Default: the bundle's checkout, "
        "the current one, or the one that TVM's metadata names.",
    ),
]
SettingsOption = Annotated[
    Path | None,
    typer.Option("--settings", metavar="FILE", help="Build settings. Default: reprokit.toml, if there."),
]
StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="URL",
        help="Share builds through this folder, s3:// or read-only https:// address. Default: REPROKIT_STORE.",
    ),
]


def named_settings(path: Path | None) -> "Settings | None":
    """Without --settings, reprokit.toml is read only if something has to be built."""
    from reprokit.runtime.settings import load_settings

    return load_settings(path) if path else None
