"""What reprokit can ask of the probe. The settings travel as JSON in one environment variable."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

HOOKS_VARIABLE = "REPROKIT_COMPILERS"
"""Holds each compiler's `Hooks`. They are needed before any trial's settings are, in a parent that only imports."""


class Hooks(TypedDict, total=False):
    """Where to watch one compiler. A function is named as `module:name`, and is skipped if a version lacks it."""

    builds: dict[str, Literal["tir", "relax"]]
    """Functions that compile their first argument for their `target`, each with the level of its IR."""
    generators: list[str]
    """Functions that turn a lowered module and a target into a module of generated code."""
    target_choosers: list[str]
    """Functions that choose a target for the machine's GPU when their first argument is "auto"."""
    cuda_callback: str
    """The global function through which generated CUDA passes before it is compiled."""
    runs_nvcc: bool
    """It compiles CUDA even on a machine with no driver, so the probe need not."""
    kernel_class: str
    """A class whose instances launch a kernel when called, and have `prim_func` and `get_kernel_source`."""


class Place(TypedDict):
    file: str
    lines: list[int]
    top_level: bool
    """Each of its statements stands directly in the module, outside any block."""


class FileGuard(TypedDict):
    since: float
    """Files older than this are the user's."""
    project: str
    free: list[str]
    """Folders in which anything may be overwritten."""
    stale: dict[str, int]
    """Files that an earlier run made, with their times. Each seems to be missing until it is written again."""


class Substitute(TypedDict):
    build: int
    call: int
    """Counted from 1: which build of a Relax module, and which call of it."""
    files: list[tuple[str, str]]
    """The tensors to return from that call, each with its type."""
    as_tuple: bool


class ModelSettings(TypedDict, total=False):
    seed: int
    """For the random generators that the script leaves unseeded."""
    values: str
    """Describe each model, and save the values of its tensors in this folder."""
    when: Literal["compile", "launch", "exit"]
    """The last moment at which the process is sure to be alive."""
    as_relax: bool
    """Describe what the importer gave, not what it was given."""
    results: str
    """Save the results of each call in this folder."""
    through_records: bool
    """The folder cannot be written, so each file is sent as a record."""
    name_kernels: bool
    substitute: Substitute


class ProbeSettings(TypedDict, total=False):
    folder: str
    """Where the records go."""
    deadline: float | None
    kernels: bool
    """Record each build and each launch."""
    values: bool
    """Also read the tensors at a launch. That waits for the device, and so can hide a race."""
    files: bool
    facts: bool
    comparisons: bool
    """Record what `allclose` and its like tell the script."""
    checkpoint: list[Place]
    """The calls that lead to the step that failed, outermost first, and then that step."""
    devices: list[str]
    toolkit: bool
    check_cuda: Literal["always", "if-passing"] | None
    timing: str | None
    measured: bool
    """The run is timed, so nothing that slows it may go on for long."""
    guard: FileGuard
    spare_packages: str
    """A folder of packages for the interpreter to fall back on."""
    offline: bool
    """Refuse to open connections, so that nothing is downloaded again."""
    operands: bool
    """Seed the random generators, and describe the two sides of each comparison that fails."""
    dump_pass: int
    stop_at_pass: bool
    hooks: dict[str, dict[str, Any]]
    """Further modules of the probe, each with settings of its own. Its `install` is called once TVM is imported."""
    model: ModelSettings
    skip_passes: list[str]
    list_passes: bool
    """Report each pass that changes the module."""
    show_pass: str
    """Report the module before and after this pass."""
