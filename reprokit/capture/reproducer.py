"""Gather the files that a run needed into a reproducer, and name those that cannot travel."""

import glob
import os
import re
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from reprokit.bundle.files import as_base64, as_text
from reprokit.bundle.names import name_problem
from reprokit.bundle.redaction import redact, remove_homes, remove_secrets
from reprokit.bundle.reproducer import LeftOut, Metric, Reproducer
from reprokit.capture.distributions import site_folder_of
from reprokit.capture.environment import tvm_folder, used_paths
from reprokit.capture.first_run import Run
from reprokit.capture.layout import Layout, path_parts
from reprokit.capture.request import CaptureOptions, understand
from reprokit.execute import variables
from reprokit.execute.events import Events
from reprokit.probe.events import FileUsed, Started

_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/run", "/usr", "/lib", "/lib64", "/bin", "/var/lib")
_CREDENTIALS = re.compile(
    r"\.env(\..*)?|[._]netrc|\.pypirc|id_(rsa|dsa|ecdsa|ed25519).*|.*\.(pem|key|p12|pfx)|(.*[._-])?(credentials?|secrets?|token)(\.\w+)?",
    re.IGNORECASE,
)
_PROJECT_FILES = {
    "cargo": ("Cargo.toml", "Cargo.lock", "build.rs", "src/**/*.rs", "examples/**/*.rs", "tests/**/*.rs"),
    "make": ("Makefile",),
}
_FILE_NAME_IN_CODE = re.compile(r"""["']([^"'\n]{1,200}\.\w{1,8})["']""")
_MOST_FILES = 500
_MOST_LEFT_OUT = 50


def matching_files(patterns: Sequence[str], folder: Path) -> list[Path]:
    names = (
        name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    )
    return [path for name in names if (path := Path(os.path.abspath(folder / name))).is_file()]


def _files_named(words: Sequence[str], folder: Path) -> Iterator[Path]:
    for word in words:
        for _, text, _ in path_parts(word):
            if os.path.isfile(folder / text):
                yield Path(os.path.abspath(folder / text))
                break


def _words_of(command: Sequence[str]) -> list[str]:
    """The command's words, and those inside a shell's `-c` text."""
    try:
        return [*command, *(word for text in command if " " in text for word in shlex.split(text))]
    except ValueError:
        return list(command)


class _Gatherer:
    def __init__(self, runs: Sequence[Run], options: CaptureOptions) -> None:
        self.run, self.room = runs[0], options.data_limit
        self.events = Events({name: text for run in runs for name, text in run.ended.records.items()})
        self.reproducer = Reproducer(command=[])
        words = [word for run in runs for word in _words_of(run.command.words) if word != "python"]
        self.not_ours = self._installed_folders()
        named = filter(self._is_users, _files_named(words, self.run.folder))
        self.named = [path for path in named if path.suffix in (".py", ".sh") or self._is_input(path)]
        scripts = [path for path in self.named if path.suffix in (".py", ".sh")]
        self.layout = Layout.around(self.run.folder, scripts, used_paths(self.events, "search"))
        if ours := self.run.command.scripts_folder:
            self.layout.roots.insert(0, ours)

    def _installed_folders(self) -> list[Path]:
        folders = [Path(prefix) for start in self.events.all(Started) for prefix in start.prefixes]
        folders += [*map(Path, _SYSTEM_FOLDERS), Path(sys.prefix), Path(__file__).parents[1]]
        folders += [path for path in used_paths(self.events, "search") if any(path.glob("*.dist-info"))]
        # The user's own project may lie in /usr/src, or be the root of its virtual environment.
        folders = [folder for folder in folders if not self.run.folder.is_relative_to(folder)]
        ffi = [path.parent for path in used_paths(self.events, "code") if path.parent.name == "tvm_ffi"]
        return [*folders, *set(ffi), *filter(None, [tvm_folder(self.events)])]

    def _is_users(self, path: Path) -> bool:
        installed = site_folder_of(path) or any(map(path.is_relative_to, self.not_ours))
        return not installed and os.path.isfile(path)

    def _is_input(self, path: Path) -> bool:
        """The user's own, and as it was before the run. A time in the future is only a wrong clock."""
        return self._is_users(path) and not self.run.began <= path.stat().st_mtime <= time.time()

    def name_rewritten_inputs(self) -> None:
        first_use: dict[Path, str] = {}
        for entry in self.events.all(FileUsed):
            first_use.setdefault(Path(entry.path), entry.use)
        for path in used_paths(self.events, "write"):
            if first_use[path] == "read" and self._is_users(path) and self._is_outside_tool_state(path):
                self.leave_out(path, "the run read it and then changed it")

    def leave_out(self, path: Path, reason: str) -> None:
        self.layout.names.pop(path, None)
        entry = LeftOut(path=redact(self.layout.relative(path) or str(path)), reason=reason)
        if entry not in self.reproducer.left_out and len(self.reproducer.left_out) < _MOST_LEFT_OUT:
            self.reproducer.left_out.append(entry)

    def take(self, path: Path, name: str | None, *, asked_for: bool = False) -> None:
        is_code = path.suffix == ".py"
        if name is None:
            self.leave_out(
                path, "outside the script's folder, or its name is taken; copy it beside the script"
            )
        elif name in self.reproducer.files or name in self.reproducer.data:
            pass
        elif problem := name_problem(name):
            self.leave_out(path, f"its name {problem}")
        elif not (is_code or asked_for) and _CREDENTIALS.fullmatch(path.name):
            self.leave_out(path, "its name suggests credentials; --include takes it anyway")
        elif len(self.reproducer.files) + len(self.reproducer.data) >= _MOST_FILES:
            self.leave_out(path, f"over the limit of {_MOST_FILES} files")
        elif not is_code and path.stat().st_size > self.room:
            self.leave_out(
                path, f"{path.stat().st_size / 2**20:.1f} MiB is over what is left of --data-limit"
            )
        else:
            raw = path.read_bytes()
            self.room -= 0 if is_code else len(raw)
            if (text := as_text(name, raw)) is None:
                self.reproducer.data[name] = as_base64(raw)
            else:
                self.reproducer.files[name] = text

    def take_code(self) -> None:
        named = [path for path in self.named if path.suffix == ".py"]
        for path in [*named, *filter(self._is_input, used_paths(self.events, "code"))]:
            is_entry = path in self.named or path.name == "conftest.py"
            self.take(path, self.layout.place_module(path, named_in_command=is_entry))

    def take_data(self) -> None:
        read = filter(self._is_outside_tool_state, filter(self._is_input, used_paths(self.events, "read")))
        # C++ opens files unseen, so also take those that the script names.
        source = "\n".join(text for name, text in self.reproducer.files.items() if name.endswith(".py"))
        mentioned = _files_named(sorted(set(_FILE_NAME_IN_CODE.findall(source))), self.run.folder)
        for path in [*self.named, *read, *filter(self._is_input, mentioned)]:
            if path not in self.layout.names:
                self.take(path, self.layout.place_data(path, named_in_command=path in self.named))

    def _is_outside_tool_state(self, path: Path) -> bool:
        """Tools keep their own state in folders such as .pytest_cache and x.egg-info."""
        inside = self.layout.relative(path)
        folders = Path(inside).parts[:-1] if inside else path.parts
        return not any(part.startswith(".") or part.endswith((".egg-info", ".dist-info")) for part in folders)

    def take_included(self, patterns: Sequence[str]) -> None:
        for path in matching_files(patterns, Path.cwd()):
            self.take(path, self.layout.place_data(path, named_in_command=True), asked_for=True)
        for path in matching_files(
            _PROJECT_FILES.get(Path(self.run.command.words[0]).stem, ()), self.run.folder
        ):
            self.take(path, self.layout.place_data(path, named_in_command=False))

    def command(self, words: Sequence[str]) -> list[str]:
        first, *rest = (self.layout.word(word, self.run.folder) for word in words)
        is_ours = first in self.reproducer.files or first in self.reproducer.data
        return [
            f"./{first}" if is_ours and words[0] != "python" else first,
            *map(remove_homes, map(remove_secrets, rest)),
        ]


def gather(runs: Sequence[Run], options: CaptureOptions) -> tuple[Reproducer, Layout]:
    """From the failing run, followed by the baseline's if there is one."""
    gatherer = _Gatherer(runs, options)
    gatherer.take_included(options.include)
    gatherer.take_code()
    gatherer.take_data()
    gatherer.name_rewritten_inputs()
    reproducer = gatherer.reproducer
    reproducer.command = gatherer.command(runs[0].command.words)
    # The folder of a script, and the current one under -m, are on the path already.
    entry = next(iter(reproducer.command[1:]), "")
    given = "." if entry == "-m" else Path(entry).parent.as_posix() if entry in reproducer.files else None
    reproducer.import_paths = [folder for folder in gatherer.layout.import_paths if folder != given]
    source = "\n".join([*reproducer.files.values(), *reproducer.command])
    kept = {**variables.travelling(os.environ, source), **options.variables}
    reproducer.variables = {name: remove_homes(remove_secrets(value)) for name, value in kept.items()}
    reproducer.fail_on = options.fail_on
    if options.metric:
        reproducer.metric = Metric(
            pattern=options.metric,
            threshold=options.threshold,
            baseline=gatherer.command(understand(options.baseline).words) if options.baseline else None,
            better="higher" if options.higher_is_better else "lower",
            least_effect=options.least_effect,
        )
    return reproducer, gatherer.layout
