"""From CUDA expressions to ours, noting the calls and stores met on the way."""

import re
from collections import ChainMap

from tree_sitter import Node

from reprokit.diagnose.cuda.model import DeviceFunction, Guard, Local, Loop, Site
from reprokit.diagnose.cuda.syntax import Effect, Helper, descendants, parts, ptx_effects
from reprokit.diagnose.expressions import ARITHMETIC, LOGIC, Expression, Operation, apply

_SCALAR_BYTES = {
    1: r"u?char|(?:un)?signed char|bool|u?int8_t|__nv_fp8_e\dm\d",
    2: r"u?short|unsigned short|(?:__)?half|(?:__)?nv_bfloat16|u?int16_t",
    4: r"u?int|unsigned(?: int)?|float|u?int32_t",
    8: r"u?int64_t|double|u?longlong|(?:unsigned )?long long",
}
_UNSIGNED = ("uint", "uint32_t", "unsigned", "unsigned int")
_WIDE_INTEGERS = ("int", "int32_t", "int64_t", "uint64_t", "long long", "unsigned long long")
_KEEPS_SIGN = ("+", "-", "*", "<<")
_AXIS = re.compile(r"(?:threadIdx|blockIdx|blockDim)\.[xyz]")


def bytes_of(type_name: str) -> int | None:
    for size, pattern in _SCALAR_BYTES.items():
        if match := re.fullmatch(rf"(?:{pattern})([234])?", type_name):
            return size * int(match[1] or 1)
    return None


def is_unsigned(type_name: str) -> bool:
    return type_name in _UNSIGNED


def _number(text: str) -> int | None:
    try:
        if re.fullmatch(r"0x[\da-f]{1,16}[ul]*|\d{1,20}[ul]*", text):
            return int(text.rstrip("ul"), 0)
        real = float.fromhex(text.rstrip("f")) if "x" in text else float(text.rstrip("f"))
    except (ValueError, OverflowError):
        return None
    return int(real) if real.is_integer() and abs(real) < 1e15 else None


def _wraps(expression: Expression) -> bool:
    if isinstance(expression, Operation):
        return expression.name == "unsigned"
    return isinstance(expression, Local) and expression.unsigned


class Translator:
    def __init__(self, function: DeviceFunction) -> None:
        self.function = function
        self.text = function.source.text
        self.names: ChainMap[str, Local] = ChainMap()
        self.guards: tuple[Guard, ...] = ()
        self.loops: tuple[Loop, ...] = ()
        self.exits: tuple[Expression, ...] = ()

    def field(self, node: Node, name: str) -> Expression:
        return self.value(node.child_by_field_name(name))

    def field_if(self, condition: Expression, node: Node, name: str) -> Expression:
        """An operand that is evaluated only under a condition."""
        outer, self.guards = self.guards, (*self.guards, Guard(condition, node))
        value = self.field(node, name)
        self.guards = outer
        return value

    def record(self, node: Node, effects: set[Effect], arguments: list[Expression]) -> None:
        self.function.sites.append(Site(node, effects, arguments, self.guards, self.loops, self.exits))

    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        self.function.source.budget.check()
        match node.type:
            case "number_literal":
                return _number(self.text(node, 50).lower())
            case "true" | "false":
                return int(node.type == "true")
            case "identifier":
                return self.names.get(self.text(node))
            case "parenthesized_expression" | "condition_clause" if len(parts(node)) == 1:
                return self.value(parts(node)[0])
            case "field_expression" if _AXIS.fullmatch(name := self.text(node, 20)):
                self.function.axes_used.add(name)
                return apply(name)
            case "binary_expression":
                return self.binary(node)
            case "unary_expression":
                sign, operand = self.text(node, 1), self.field(node, "argument")
                if sign in "!~":
                    return apply(sign, operand)
                return apply(sign, 0, operand) if sign in "+-" else None
            case "conditional_expression":
                condition = self.field(node, "condition")
                yes = self.field_if(condition, node, "consequence")
                return apply("?", condition, yes, self.field_if(apply("!", condition), node, "alternative"))
            case "cast_expression":
                return self.cast(self.text(node.child_by_field_name("type")), self.field(node, "value"))
            case "subscript_expression" | "pointer_expression":
                return self.memory(node)
            case "assignment_expression" | "update_expression":
                self.assignment(node)
            case "call_expression":
                return self.call(node)
            case "gnu_asm_expression":
                self.inline_ptx(node)
            case _:
                for part in parts(node):
                    self.value(part)
        return None

    def cast(self, type_name: str, operand: Expression) -> Expression:
        if is_unsigned(type_name):
            return apply("unsigned", operand)
        if type_name == "bool":
            return apply("!=", operand, 0)
        return operand if type_name in _WIDE_INTEGERS or type_name.endswith("*") else None

    def binary(self, node: Node) -> Expression:
        sign = self.text(node.child_by_field_name("operator"))
        left = self.field(node, "left")
        if sign in ("&&", "||"):
            return apply(sign, left, self.field_if(left if sign == "&&" else apply("!", left), node, "right"))
        right = self.field(node, "right")
        if sign in "+-" and (size := self.element_bytes(node.child_by_field_name("left"))) != 0:
            return apply(sign, left, apply("*", right, size))
        if sign not in ARITHMETIC and sign not in LOGIC:
            return None
        result = apply(sign, left, right)
        return (
            apply("unsigned", result) if sign in _KEEPS_SIGN and (_wraps(left) or _wraps(right)) else result
        )

    def element_bytes(self, node: Node | None) -> int | None:
        """The size of what a pointer points to: None when unknown, and 0 when it is no pointer."""
        while node and node.type in ("parenthesized_expression", "binary_expression") and parts(node):
            node = parts(node)[0]
        if node and node.type == "cast_expression":
            type_name = self.text(node.child_by_field_name("type"))
            return (
                bytes_of(type_name.removeprefix("volatile ").rstrip("* ")) if type_name.endswith("*") else 0
            )
        if node and node.type == "identifier" and (local := self.names.get(self.text(node))):
            return local.element_bytes
        return None if self.text(node, 1) == "&" else 0

    def root(self, node: Node | None) -> Local | None:
        """The variable that an lvalue lies in or is reached through."""
        while node and node.type != "identifier":
            inner = parts(node)
            node = node.child_by_field_name("value") or (inner[0] if inner else None)
        return self.names.get(self.text(node))

    def address(self, node: Node | None) -> Expression:
        while node and node.type == "parenthesized_expression" and parts(node):
            node = parts(node)[0]
        base = node.child_by_field_name("argument") if node else None
        if node and node.type == "subscript_expression":
            indices = parts(node.child_by_field_name("indices"))
            offset = apply("*", self.value(indices[0]) if indices else None, self.element_bytes(base) or None)
            return apply("+", self.value(base), offset)
        return self.value(base) if node and node.type == "pointer_expression" else None

    def memory(self, node: Node) -> Expression:
        if self.text(node, 1) == "&":
            self.assign(self.root(node), None, through_memory=True)
            return self.address(node.child_by_field_name("argument"))
        address, local = self.address(node), self.root(node)
        if local and local.space == "global":
            return apply("load", address)
        if local and local.space in ("shared", "register") and local.element_bytes != 0:
            self.record(node, {"read"}, [address])
        return local if local and self.is_whole(node, local) else None

    def is_whole(self, node: Node | None, local: Local) -> bool:
        """TVM keeps a mutable scalar in an array of one element."""
        return self.text(node, 200) == local.name + ("[0]" if local.space == "array" else "")

    def assign(self, local: Local | None, value: Expression, through_memory: bool = False) -> None:
        is_pointer = local is not None and local.space != "array" and local.element_bytes != 0
        if local and not (through_memory and is_pointer):
            local.definitions.append(value)
            local.changed_in.update(self.loops)

    def assignment(self, node: Node) -> None:
        target = node.child_by_field_name("left") or node.child_by_field_name("argument")
        value, local = self.field(node, "right"), self.root(target)
        whole = local is not None and self.is_whole(target, local)
        if not whole or self.text(node.child_by_field_name("operator")) != "=":
            self.assign(local, None, through_memory=not whole)
        else:
            self.assign(local, value)
        if local and not whole and local.space in ("shared", "register") and local.element_bytes != 0:
            self.record(node, {"store"}, [self.address(target)])

    def call(self, node: Node) -> Expression:
        name = self.text(node.child_by_field_name("function"), 200)
        source = self.function.source
        helper, effects = source.helpers.get(name, Helper()), source.effects_of(name)
        arguments = []
        for position, argument in enumerate(parts(node.child_by_field_name("arguments"))):
            if position in helper.outputs:
                self.assign(self.root(argument), None, through_memory=argument.type != "identifier")
            else:
                arguments.append(self.value(argument))
        if "store-through-first" in effects:
            self.record(node, {"store"}, arguments[:1])
        if effects - {"store-through-first", "conditional", "repeats", "thread-rank", "elect", "block-rank"}:
            self.record(node, effects, arguments)
            return None
        return self.result(name, helper, effects, arguments)

    def result(
        self, name: str, helper: Helper, effects: set[Effect], arguments: list[Expression]
    ) -> Expression:
        if not arguments and (meaning := effects & {"elect", "thread-rank", "block-rank"}):
            return apply(min(meaning))
        if len(arguments) == 1 and (
            helper.returns_argument or name.startswith(("__cvta_", "reinterpret_cast"))
        ):
            return arguments[0]
        if name in ("min", "max") and len(arguments) == 2:
            return apply(name, *arguments)
        if name == "__shfl_sync" and len(arguments) in (3, 4) and arguments[3:] in ([], [32]):
            return apply("shuffle", arguments[1], arguments[2])
        return None

    def inline_ptx(self, node: Node) -> None:
        arguments = []
        for part in descendants(node):
            if part.type == "gnu_asm_output_operand":
                self.assign(self.root(part.child_by_field_name("value")), None)
            elif part.type == "gnu_asm_input_operand":
                arguments.append(self.field(part, "value"))
        self.record(node, ptx_effects(self.function.source.ptx(node)), arguments)
