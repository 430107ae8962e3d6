"""Read a kernel's target. TVM prints one as JSON, or up to 0.23 as a command line."""

import json
import re
from dataclasses import dataclass

from reprokit.bundle.kernel import Kernel

_DEEPEST_HOST = 3


def target_fields(target: object, depth: int = 0) -> dict[str, str]:
    """Return the target's fields, whether it is JSON or `llvm -mcpu=skylake`. The host's fields start with `host.`."""
    if isinstance(target, str):
        target = _parse_target(target)
    fields: dict[str, str] = {}
    for name, value in target.items() if isinstance(target, dict) else ():
        if name == "host" and depth < _DEEPEST_HOST:
            fields |= {f"host.{key}": text for key, text in target_fields(value, depth + 1).items()}
        elif isinstance(value, list):
            fields[name] = ",".join(map(str, value))
        else:
            fields[name] = str(int(value) if isinstance(value, bool) else value)
    return fields


def _parse_target(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        kind, _, options = text[:5000].strip().partition(" ")
        pairs = re.findall(r"(?:^|\s)--?([\w-]+)(?:[= ](?!-[A-Za-z])(\S+))?", options)
        return {"kind": kind} | {name: value or "1" for name, value in pairs}


@dataclass(frozen=True)
class Architecture:
    major: int
    minor: int
    suffix: str = ""
    """Code for `a` runs only on that GPU generation, and for `f` on its family. Other code runs on later GPUs."""

    def __str__(self) -> str:
        return f"sm_{self.major}{self.minor}{self.suffix}"

    def runs_on(self, capability: tuple[int, ...]) -> bool:
        own = (self.major, self.minor)
        if self.suffix == "a":
            return capability == own
        return capability >= own and (self.suffix != "f" or capability[0] == self.major)


def architecture(kernel: Kernel) -> Architecture | None:
    fields = target_fields(kernel.target)
    match = re.fullmatch(r"sm_(\d{1,2})(\d)([af]?)", fields.get("arch") or fields.get("mcpu", ""))
    return Architecture(int(match[1]), int(match[2]), match[3]) if match else None


def target_kind(kernel: Kernel) -> str:
    kind = target_fields(kernel.target).get("kind", "")
    # A tag such as nvidia/nvidia-a100 names its kind only by its maker.
    return "cuda" if kind.startswith("nvidia/") else kind


def target_number(kernel: Kernel, option: str) -> int | None:
    value = target_fields(kernel.target).get(option, "")
    return int(value) if re.fullmatch(r"[0-9]{1,12}", value) else None
