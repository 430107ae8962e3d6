"""Respell targets such as `llvm -mcpu=skylake` as JSON, and the calls that get a device from a target."""

import ast
import json
import re
import shlex

from reprokit.porting.features import Spelling
from reprokit.porting.names import Porter
from reprokit.probe.porting_check import may_ask
from reprokit.source.names import Names, Use

TARGET = "tvm.target.Target"
DEVICE = "tvm.device"
DEVICE_OF_TARGET = "tvm.device_from_target"
_RULE = "target-json"
_KEYWORDS = ("target", "host", "target_host")
_WITH_OPTIONS = re.compile(r"\s*(\w+)\s+--?[A-Za-z].*", re.DOTALL)
_HOLE = re.compile(r"@(\d+)@")
_CPU_KINDS = ("llvm", "c")

Options = dict[str, dict[str, str]]


class UnknownOption(ValueError):
    pass


def as_config(text: str, options: Options) -> dict[str, object]:
    kind, *words = shlex.split(text)
    config: dict[str, object] = {"kind": kind}
    while words:
        word = words.pop(0)
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or name in config:
            raise ValueError(text)
        if not equals:
            value = words.pop(0) if words and not words[0].startswith("-") else "1"
        if name not in options.get(kind, {}):
            raise UnknownOption(f"target option {kind} -{name}")
        config[name] = _typed(value, options[kind][name].lower(), options)
    return config


def _typed(value: str, type_: str, options: Options) -> object:
    if "array" in type_:
        return [item for item in value.split(",") if item]
    if "target" in type_:
        return as_config(value, options) if " " in value else value
    if "bool" not in type_ and "int" not in type_:
        return value
    number = int({"true": "1", "false": "0"}.get(value.lower(), value))
    return bool(number) if "bool" in type_ else number


def _template(node: ast.expr) -> tuple[str, list[str]] | None:
    """A string's text, with a numbered hole for each field of an f-string."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return (node.value, []) if not _HOLE.search(node.value) else None
    if not isinstance(node, ast.JoinedStr):
        return None
    text, fields = "", list[str]()
    for piece in node.values:
        if isinstance(piece, ast.Constant):
            text += str(piece.value)
            continue
        field = ast.unparse(ast.JoinedStr([piece]))[2:-1]
        if re.search(r"""['"\\]""", field):
            return None
        text += f"@{len(fields)}@"
        fields.append(field)
    return text, fields


def _as_json(node: ast.expr, options: Options) -> str | None:
    """Source for the same target as JSON. It stays a string, so `"cuda" in target` still holds."""
    text, fields = _template(node) or ("", [])
    if not (match := _WITH_OPTIONS.fullmatch(text)) or match[1] not in options:
        return None
    config = as_config(text, options)
    # What a field holds is unknown, and it could be several items of a list.
    if any(isinstance(value, list) and _HOLE.search(str(value)) for value in config.values()):
        return None
    source = repr(json.dumps(config))
    if not fields:
        return source
    return "f" + _HOLE.sub(lambda hole: fields[int(hole[1])], source.replace("{", "{{").replace("}", "}}"))


def _given_as_targets(script: Names) -> list[ast.expr]:
    given: list[ast.expr] = []
    for call in script.all(ast.Call):
        origins = script.origins(call.func)
        if any(may_ask(path) for path in origins):
            given += [*call.args, *(each.value for each in call.keywords)]
        elif not origins:
            given += [each.value for each in call.keywords if each.arg in _KEYWORDS]
    values = [value for node in given for value in script.values(node)]
    for call in script.all(ast.Call):
        is_option = isinstance(call.func, ast.Attribute) and call.func.attr == "add_argument"
        if is_option and any("target" in ast.unparse(flag) for flag in call.args):
            values += [each.value for each in call.keywords if each.arg == "default"]
    hosts = [
        host
        for value in values
        if isinstance(value, ast.Dict)
        for key, item in zip(value.keys, value.values, strict=True)
        if isinstance(key, ast.Constant) and key.value == "host"
        for host in script.values(item)
    ]
    return list(dict.fromkeys(values + hosts))


def port_targets(porter: Porter) -> None:
    rewritten = set()
    for node in _given_as_targets(porter.script) if porter.features.target_options else []:
        try:
            source = _as_json(node, porter.features.target_options)
        except UnknownOption as error:
            porter.lack(str(error), node)
        except ValueError:
            continue
        else:
            if source:
                porter.edits.replace(node, source)
                porter.rules.append(_RULE)
                rewritten.add(node)
    for call in porter.script.all(ast.Call):
        if use := porter.script.use(call.func):
            _port_device(porter, call, use, rewritten)
            _port_cuda_shorthand(porter, call, use)


def _names_a_target(script: Names, node: ast.expr) -> bool:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "str" and node.args:
        node = node.args[0]
    if isinstance(node, ast.Constant):
        return str(node.value).partition(" ")[0] in _CPU_KINDS
    return TARGET in script.origins(node)


def _port_device(porter: Porter, call: ast.Call, use: Use, rewritten: set[ast.expr]) -> None:
    if use.path.replace(".runtime.", ".") not in (DEVICE, DEVICE_OF_TARGET) or not call.args or call.keywords:
        return
    values = porter.script.values(call.args[0])
    is_json = any(value in rewritten for value in values)
    asks_by_target = use.path.endswith("_from_target")
    if DEVICE_OF_TARGET in porter.features.names:
        if not asks_by_target and (is_json or any(_names_a_target(porter.script, each) for each in values)):
            porter.respell(use, Spelling(f"{use.path}_from_target", ("device",)))
    elif asks_by_target or is_json:
        porter.respell(use, Spelling(use.path.removesuffix("_from_target")))
        start = porter.edits.start(call.args[0])
        porter.edits.put(start, start, f"{porter.reach(TARGET, use)}(")
        porter.edits.append(call.args[0], ").kind.name")
        porter.rules.append("device")


def _port_cuda_shorthand(porter: Porter, call: ast.Call, use: Use) -> None:
    """`tvm.target.cuda(arch=...)` was a way to write a target."""
    if use.path != "tvm.target.cuda" or porter.features.parameters(use.path) or call.args:
        return
    if all(each.arg in ("arch", "model") for each in call.keywords) and call.lineno == call.end_lineno:
        items = "".join(f", '{each.arg}': {porter.edits.text(each.value)}" for each in call.keywords)
        if all(isinstance(each.value, ast.Constant) and each.value.value for each in call.keywords):
            porter.respell(use, Spelling(TARGET, (_RULE,)))
            porter.edits.put(
                porter.edits.end(call.func), porter.edits.end(call), f"({{'kind': 'cuda'{items}}})"
            )
