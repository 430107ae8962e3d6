"""A released TVM, with the packages around it that make a fair comparison with a bundle."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

from reprokit.bundle import atomic
from reprokit.bundle.model import Bundle
from reprokit.bundle.versions import FFI, TVM, parse_version
from reprokit.runtime.cache import cache_folder, digest
from reprokit.runtime.model import Runtime
from reprokit.runtime.packages import checked_name, find_python, install, requirement
from reprokit.runtime.releases import Release
from reprokit.runtime.uv import NoSolution

# Other builds of TVM itself, and tools that load in any run.
_NEVER_INSTALLED = re.compile(r"(apache-)?tvm(-cu\d+|-reprokit)?|mlc-ai.*|tlcpack.*|pip|uv")
# `import tvm` loads torch wherever it is installed, and that is gigabytes.
_COMES_WITH_TORCH = re.compile(r"torch.*|triton|nvidia-.*")


def is_own_version(bundle: Bundle, version: str) -> bool:
    recorded = parse_version(bundle.environment.tvm.version)
    return recorded is not None and recorded == parse_version(version)


def companions(bundle: Bundle) -> dict[str, str]:
    """The bundle's packages other than TVM, validated, that its reproducer may need."""
    uses_torch = any("torch" in text for text in bundle.reproducer.files.values())
    wanted = {}
    for name, version in bundle.environment.packages.items():
        requirement(name, version)
        name = checked_name(name)
        if not _NEVER_INSTALLED.fullmatch(name) and (uses_torch or not _COMES_WITH_TORCH.fullmatch(name)):
            wanted[name] = version
    return wanted


def _day_after(release: Release) -> str | None:
    # One release's files are uploaded over some minutes.
    return (
        (datetime.fromisoformat(release.uploaded) + timedelta(days=1)).isoformat()
        if release.uploaded
        else None
    )


def wheel_runtime(
    release: Release,
    bundle: Bundle | None = None,
    *,
    container_python: str | None = None,
    pins: Mapping[str, str] | None = None,
    own_ffi: bool = True,
) -> Runtime:
    """The bundle's packages and Python are held still, but the ffi is the one current at the release.

    On the bundle's own version its ffi is used too, unless `own_ffi` is off. `pins` override all, and are
    never loosened. With `container_python` (from the backend) the result is only for containers.
    """
    held = companions(bundle) if bundle else {}
    if not (bundle and own_ffi and is_own_version(bundle, release.version)):
        held.pop(FFI, None)
    fixed = {**{checked_name(name): version for name, version in (pins or {}).items()}, TVM: release.version}
    python = container_python or (bundle.environment.python if bundle else None)
    as_of = _day_after(release)

    def attempt(fit: _Fit) -> Runtime:
        wanted = {**fit.packages, **fixed}
        return install(
            [requirement(name, version) for name, version in wanted.items()],
            label=release.version,
            as_of=as_of if fit.dated else None,
            dates={} if wanted.get(FFI) or not as_of else {FFI: as_of},
            python=python,
            for_container=container_python is not None,
        )

    # Remembering what had to be loosened lets the next run find its environment with no index.
    memo = cache_folder("index") / f"fit-{digest(held, fixed, python, container_python)}.json"
    fit = _Fit(**json.loads(memo.read_text())) if memo.exists() else _Fit(held)
    while True:
        try:
            runtime = attempt(fit)
            break
        except NoSolution as error:
            if (looser := _loosened(fit, str(error))) is None:
                raise
            fit = looser
    if fit != _Fit(held) and not memo.exists():
        atomic.write(memo, json.dumps(asdict(fit)))
    used_python = container_python or find_python(python)[1]
    return replace(runtime, notes=tuple(_differences(bundle, runtime, used_python)) if bundle else ())


@dataclass(frozen=True)
class _Fit:
    packages: dict[str, str]
    dated: bool = True
    """Packages that are not pinned are those of the release's date."""


def _loosened(fit: _Fit, complaint: str) -> _Fit | None:
    """Give up the least that might help: the date, then a version, then a package that uv names."""
    if fit.dated:
        return _Fit(fit.packages, dated=False)
    named = [name for name in fit.packages if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", complaint)]
    if pinned := [name for name in named if fit.packages[name]]:
        return _Fit({**fit.packages, pinned[0]: ""})
    return (
        _Fit({name: version for name, version in fit.packages.items() if name != named[0]}) if named else None
    )


def _differences(bundle: Bundle, runtime: Runtime, python: str) -> Iterator[str]:
    for name, version in companions(bundle).items():
        installed = runtime.packages.get(name)
        if installed is None:
            yield f"{name} could not be installed"
        elif version and parse_version(installed) != parse_version(version):
            yield f"{name} {installed} instead of {version}"
    recorded = bundle.environment.python
    if recorded and recorded.split(".")[:2] != python.split("."):
        yield f"Python {python} instead of {recorded}"
