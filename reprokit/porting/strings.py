"""Respell the strings that TVM reads as names: configuration keys, attributes, passes and operators.

A string changes only where it is seen to reach TVM.
"""

import ast
from collections.abc import Iterator

from reprokit.porting.names import Porter
from reprokit.probe.porting_check import may_ask
from reprokit.source.names import Names
from reprokit.source.renames import text_spellings

_KEYS = "tir-keys"
_TAKES_ATTRIBUTES = ("func_attr", "with_attr", "with_attrs", "block_attr", "sblock_attr", "annotate")
_TAKES_OPERATOR = ("call_intrin", "Op.get", "register_intrin_lowering", "register_op_attr")
_PASS_LISTS = ("disabled_pass", "required_pass")
_CONFIG_POSITION = 4

_String = tuple[ast.Constant, str]
"""A string literal, and its value."""


def _strings(script: Names, nodes: list[ast.expr]) -> Iterator[_String]:
    for node in nodes:
        for value in script.values(node):
            if isinstance(value, ast.Constant) and isinstance(value.value, str):
                yield value, value.value


def _keys(script: Names, node: ast.expr) -> Iterator[_String]:
    keys = [key for value in script.values(node) if isinstance(value, ast.Dict) for key in value.keys if key]
    if isinstance(node, ast.Name):
        keys += [
            item.slice
            for item in script.all(ast.Subscript)
            if isinstance(item.value, ast.Name)
            and item.value.id == node.id
            and script.bindings(node.id, item) == script.bindings(node.id, node)
        ]
    return _strings(script, keys)


def _given_to_contexts(script: Names, keywords: tuple[str, ...]) -> Iterator[ast.expr]:
    for call in script.all(ast.Call):
        if script.path(call.func).endswith(".PassContext"):
            yield from (each.value for each in call.keywords if each.arg in keywords)
            if "config" in keywords:
                yield from call.args[_CONFIG_POSITION:]


def _passes(script: Names) -> Iterator[tuple[_String, str]]:
    for node, text in _strings(script, list(_given_to_contexts(script, _PASS_LISTS))):
        package, _, name = text.partition(".")
        if text_spellings(text, _KEYS) and may_ask(path := f"tvm.{package}.transform.{name}"):
            yield (node, text), path


def pass_names(script: Names) -> list[str]:
    return [path for _, path in _passes(script)]


def _rewrite(porter: Porter, literal: _String, new: str, rule: str) -> None:
    node, old = literal
    written = porter.edits.text(node)
    if new != old and old in written:
        porter.edits.put(*porter.script.source.span(node), written.replace(old, new, 1))
        porter.rules.append(rule)


def _choose(text: str, rule: str, accepted: list[str]) -> str | None:
    return next((each for each in [text, *text_spellings(text, rule)] if each in accepted), None)


def port_config_keys(porter: Porter) -> None:
    accepted = porter.features.config_keys
    for config in _given_to_contexts(porter.script, ("config",)) if accepted else []:
        for node, key in _keys(porter.script, config):
            if chosen := _choose(key, _KEYS, accepted):
                _rewrite(porter, (node, key), chosen, _KEYS)
            else:
                porter.note_missing(f"PassContext option {key}", node)


def port_pass_lists(porter: Porter) -> None:
    """TVM ignores a pass name that it does not know, so a stale one would switch the pass back on."""
    for literal, path in _passes(porter.script):
        if found := porter.features.find(path):
            parts = found.path.split(".")
            _rewrite(porter, literal, f"{parts[1]}.{parts[-1]}", _KEYS)


def port_attribute_keys(porter: Porter) -> None:
    """TVM ignores an attribute whose key is out of date, such as `tir.is_scheduled`."""
    script, accepted = porter.script, porter.features.config_keys
    prefix = next((each for each in ("tirx.", "tir.") if f"{each}noalias" in accepted), None)
    if prefix is None:
        return
    for node, text in _attribute_keys(script):
        if text.startswith(("tir.", "tirx.")):
            _rewrite(porter, (node, text), prefix + text.partition(".")[2], _KEYS)


def _attribute_keys(script: Names) -> Iterator[_String]:
    for call in script.all(ast.Call):
        path = script.path(call.func)
        method = call.func.attr if isinstance(call.func, ast.Attribute) else path.rpartition(".")[2]
        is_look_up = method == "get" and isinstance(call.func, ast.Attribute) and _is_attrs(call.func.value)
        if method in _TAKES_ATTRIBUTES or path.endswith(_TAKES_OPERATOR) or is_look_up:
            given = [*call.args, *(each.value for each in call.keywords if each.arg == "ann_key")]
            yield from _strings(script, given)
            yield from (key for each in given for key in _keys(script, each))
    yield from _strings(script, [item.slice for item in script.all(ast.Subscript) if _is_attrs(item.value)])
    yield from _strings(
        script, [test.left for test in script.all(ast.Compare) if _is_attrs(test.comparators[0])]
    )


def _is_attrs(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "attrs"


def port_dispatches(porter: Porter) -> None:
    for call in porter.script.all(ast.Call):
        given = [each.value for each in call.keywords if each.arg == "dispatch"]
        for node, text in _strings(porter.script, given if given and porter.script.path(call.func) else []):
            if chosen := _choose(text, "tma-dispatch", porter.features.dispatches):
                _rewrite(porter, (node, text), chosen, "tma-dispatch")
