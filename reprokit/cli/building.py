"""The options of every command that may build a commit."""

from pathlib import Path
from typing import Annotated

import typer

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
