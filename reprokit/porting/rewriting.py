"""Port the Python in a reproducer, given what the runtime has. Nothing here runs anything."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from reprokit.bundle.reproducer import PYTHON, Reproducer
from reprokit.porting import calls, strings, targets
from reprokit.porting.features import Features
from reprokit.porting.names import SBLOCK_ALLOCATION, Porter
from reprokit.source.file import parse
from reprokit.source.names import Names, imported_path
from reprokit.source.renames import REUSED_TYPES

_INLINE = "/-c"
"""Stands for the code of `python -c CODE`; no file can have this name."""


@dataclass(frozen=True)
class Ported:
    reproducer: Reproducer
    rules: list[str]
    """The rules that were used. Empty when nothing changed."""
    missing: list[str]
    """What the script uses, the runtime lacks, and no rule covers."""


class Sources:
    def __init__(self, reproducer: Reproducer) -> None:
        self._reproducer = reproducer
        command = reproducer.command
        self._texts = {
            name: text
            for name, text in reproducer.files.items()
            if name.endswith(".py") or name in command[:2]
        }
        if command[:2] == [PYTHON, "-c"] and len(command) > 2:
            self._texts[_INLINE] = command[2]
        self._scripts = {name: Names(source) for name, text in self._texts.items() if (source := parse(text))}

    def uses_tvm(self) -> bool:
        return any(script.imports for script in self._scripts.values())

    def names(self) -> set[str]:
        """All that porting will want to know of the runtime."""
        names = {*calls.member_names(), *REUSED_TYPES.values(), SBLOCK_ALLOCATION}
        names |= {targets.TARGET, targets.DEVICE_OF_TARGET}
        for script in self._scripts.values():
            paths = {use.path for use in script.uses}
            names |= {imported_path(*pair).removesuffix(".*") for pair in script.imports}
            names |= {*paths, *strings.pass_names(script)}
            names |= {other for path in paths for other in calls.related_names(path)}
        return names

    def port(self, features: Features) -> Ported:
        attributes = {word for script in self._scripts.values() for word in script.own_attributes()}
        modules = {part.removesuffix(".py") for name in self._texts for part in PurePosixPath(name).parts}
        changed, rules, missing = {}, list[str](), list[str]()
        for name, script in self._scripts.items():
            porter = Porter(script, features)
            try:
                _apply_rules(porter, attributes, modules)
            except RecursionError:
                continue
            text = porter.edits.result()
            missing += porter.missing
            if text != self._texts[name] and parse(text):
                changed[name] = text
                rules += porter.rules
        return Ported(self._with(changed), list(dict.fromkeys(rules)), _outermost(missing))

    def _with(self, changed: dict[str, str]) -> Reproducer:
        command = list(self._reproducer.command)
        if _INLINE in changed:
            command[2] = changed.pop(_INLINE)
        files = self._reproducer.files | changed
        return self._reproducer.model_copy(update={"command": command, "files": files})


def _apply_rules(porter: Porter, own_attributes: set[str], own_modules: set[str]) -> None:
    porter.port_imports()
    # Rules for whole calls go before the names in them.
    calls.port_folded_arguments(porter)
    targets.port_targets(porter)
    porter.port_uses()
    calls.port_dialect_flags(porter)
    calls.port_keywords(porter)
    calls.port_dtypes(porter)
    calls.port_members(porter, own_attributes, own_modules)
    strings.port_config_keys(porter)
    strings.port_pass_lists(porter)
    strings.port_attribute_keys(porter)
    strings.port_dispatches(porter)


def _outermost(names: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(names))
    return [name for name in distinct if not any(name.startswith(f"{other}.") for other in distinct)]
