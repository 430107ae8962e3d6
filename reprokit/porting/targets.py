"""Respell targets such as `llvm -mcpu=skylake` as JSON, and the calls that get a device from a target."""

import ast
import json
import re
import shlex

from reprokit.porting.features import Features, Spelling
from reprokit.porting.names import Porter
from reprokit.probe.porting_check import may_ask
from reprokit.source.file import text_of
from reprokit.source.names import Names, Use

TARGET = "tvm.target.Target"
_DEVICE = "tvm.device"
DEVICE_OF_TARGET = "tvm.device_from_target"
RULE = "target-json"
_KEYWORDS = ("target", "host", "target_host")
_WITH_OPTIONS = re.compile(r"\s*(\w+)\s+--?[A-Za-z].*", re.DOTALL)
_HOLE = re.compile(r"@(\d+)@")
_CPU_KINDS = ("llvm", "c")

Options = dict[str, dict[str, str]]


class _UnknownOption(ValueError):
    pass


def _as_config(text: str, options: Options) -> dict[str, object]:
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
            raise _UnknownOption(f"target option {kind} -{name}")
        config[name] = _typed(value, options[kind][name].lower(), options)
    return config


def _typed(value: str, type_: str, options: Options) -> object:
    if "array" in type_:
        return [item for item in value.split(",") if item]
    if "target" in type_:
        return _as_config(value, options) if " " in value else value
    if "bool" not in type_ and "int" not in type_:
        return value
    number = int({"true": "1", "false": "0"}.get(value.lower(), value))
    return bool(number) if "bool" in type_ else number


def ported_argument(word: str, features: Features) -> str:
    """A word of the command or a variable's value, such as `--target=llvm -mcpu=skylake`."""
    text = re.sub(r"^--?[\w-]+=", "", word)
    if not (match := _WITH_OPTIONS.fullmatch(text)) or match[1] not in features.target_options:
        return word
    try:
        return word.removesuffix(text) + json.dumps(_as_config(text, features.target_options))
    except ValueError:
        return word


def _pieces(script: Names, node: ast.expr) -> list[ast.expr]:
    """What a string is put together from, with `+`, `%s` or as an f-string. Empty for anything else."""
    match node:
        case ast.Constant(value=str()):
            return [node]
        case ast.JoinedStr():
            return node.values
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return [piece for side in (left, right) for piece in _pieces(script, side) or [_field(side)]]
        case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod(), right=given):
            texts, values = re.split("%[sd]", text), given.elts if isinstance(given, ast.Tuple) else [given]
            if len(texts) == len(values) + 1:
                pairs = zip(map(_field, values), map(ast.Constant, texts[1:]), strict=True)
                return [ast.Constant(texts[0]), *(piece for pair in pairs for piece in pair)]
        case ast.Name(id=name) if len(bound := script.bindings(name, node)) == 1:
            return [bound[0].value] if bound[0].exact and bound[0].value and text_of(bound[0].value) else []
    return []


def _field(value: ast.expr) -> ast.expr:
    return ast.FormattedValue(value, -1, None)


def _template(pieces: list[ast.expr]) -> tuple[str, list[str]] | None:
    """A string's text, with a numbered hole for each part that is known only at run time."""
    text, fields = "", list[str]()
    for piece in pieces:
        if isinstance(piece, ast.Constant):
            if _HOLE.search(str(piece.value)):
                return None
            text += str(piece.value)
            continue
        field = ast.unparse(ast.JoinedStr([piece]))[2:-1]
        if re.search(r"""['"\\]""", field):
            return None
        text += f"@{len(fields)}@"
        fields.append(field)
    return text, fields


def _as_json(script: Names, node: ast.expr, options: Options) -> str | None:
    """Source for the same target as JSON. It stays a string, so `"cuda" in target` still holds."""
    text, fields = _template(_pieces(script, node)) or ("", [])
    if not (match := _WITH_OPTIONS.fullmatch(text)) or match[1] not in options:
        return None
    config = _as_config(text, options)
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
            source = _as_json(porter.script, node, porter.features.target_options)
        except _UnknownOption as error:
            porter.note_missing(str(error), node)
        except ValueError:
            continue
        else:
            if source:
                porter.edits.replace(node, source)
                porter.rules.append(RULE)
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
    if (
        use.path.replace(".runtime.", ".") not in (_DEVICE, DEVICE_OF_TARGET)
        or not call.args
        or call.keywords
    ):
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
            porter.respell(use, Spelling(TARGET, (RULE,)))
            porter.edits.put(
                porter.edits.end(call.func), porter.edits.end(call), f"({{'kind': 'cuda'{items}}})"
            )
