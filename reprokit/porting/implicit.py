"""Names from TVM that a script uses without importing them from TVM by name.

Porting follows imports, so these are first given one, on the line of the statement that brought them.
"""

import ast
import builtins
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath

from reprokit.porting.names import import_text
from reprokit.probe.porting_check import may_ask
from reprokit.source.edits import Edits
from reprokit.source.file import is_kernel, last_name, text_of
from reprokit.source.names import Names

Exports = Mapping[str, Mapping[str, str]]
"""For each of the user's modules, the words that stand there for something in TVM."""

_BEFORE_TIRX = re.compile(r"\bT\.block\(|import [\w, ]*\btir\b|\btvm\.(?:script\.)?(?:tir|nd)\b")


def exports_of(scripts: Mapping[str, Names]) -> Exports:
    found = {}
    for path, script in scripts.items():
        file = PurePosixPath(path)
        words = (word for scope, word in script.variables if scope is script.tree)
        meanings = {word: meaning[0] for word in words if (meaning := script.meaning(word, script.tree))}
        module = file.parent.name if file.stem == "__init__" else file.stem
        found[module] = {word: meaning for word, meaning in meanings.items() if may_ask(meaning)}
    return found


def _unbound(script: Names) -> list[str]:
    return sorted(script.words - script.bound - set(dir(builtins)))


def _star_imports(script: Names) -> Iterator[tuple[ast.ImportFrom, str]]:
    for statement in script.all(ast.ImportFrom):
        if statement.names[0].name == "*" and statement.module:
            yield statement, statement.module


def star_candidates(script: Names) -> list[str]:
    """What the unbound words would be, if they came from a `from tvm... import *`."""
    modules = [module for _, module in _star_imports(script) if may_ask(module)]
    return [f"{module}.{word}" for module in modules for word in _unbound(script)]


def with_explicit_names(script: Names, exports: Exports, exists: Callable[[str], bool]) -> str:
    edits, unbound = Edits(script.source), _unbound(script)
    for statement, module in _star_imports(script):
        own = exports.get(module.rpartition(".")[2], {})
        for word in unbound:
            path = f"{module}.{word}" if may_ask(module) else own.get(word)
            if path and (word in own or exists(path)):
                edits.append(statement, f"; {import_text(path, word)}")
    for statement in script.all(ast.ImportFrom):
        own = (
            {}
            if may_ask(statement.module or "")
            else exports.get((statement.module or "").rpartition(".")[2], {})
        )
        for alias in statement.names:
            if alias.name in own:
                edits.append(statement, f"; {import_text(own[alias.name], alias.asname or alias.name)}")
    for call in script.all(ast.Call):
        if last_name(call) == "getattr" and len(call.args) == 2 and (use := script.use(call.args[0])):
            word = text_of(call.args[1]) or ""
            if word.isidentifier() and not script.is_optional(call):
                edits.replace(call, ".".join([*use.words, word]))
    return edits.result()


def is_before_tirx(text: str) -> bool:
    return bool(_BEFORE_TIRX.search(text))


def prelude(script: Names, *, before_tirx: bool) -> str:
    """One line that imports the names which `tvm.script.from_source` gives to TVMScript. Empty for other code."""
    if not any(map(is_kernel, script.source.nodes)):
        return ""
    dialect = "tir" if before_tirx and "import tirx" not in script.source.text else "tirx"
    given = {"tvm": "tvm", "I": "tvm.script.ir", "R": "tvm.script.relax", "T": f"tvm.script.{dialect}"}
    imports = [import_text(given[word], word) for word in _unbound(script) if word in given]
    return "; ".join(imports) + "\n" if imports else ""
