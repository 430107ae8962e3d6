"""Reading a kernel's statements into a DeviceFunction."""

import re
from functools import reduce

from tree_sitter import Node

from reprokit.diagnose.cuda.model import ARRAY_SPACING, DeviceFunction, Guard, Iteration, Local, Loop
from reprokit.diagnose.cuda.syntax import CudaSource, descendants, parts
from reprokit.diagnose.cuda.translate import Translator, bytes_of, is_unsigned
from reprokit.diagnose.expressions import Expression, apply


def read_kernel(source: CudaSource, definition: Node) -> DeviceFunction:
    name, parameters = source.signature(definition)
    bounds = re.search(r"__launch_bounds__\((\d{1,9})[,)]", source.text(definition, 300))
    function = DeviceFunction(source, name, int(bounds[1]) if bounds else None)
    walker = _Walker(function)
    for parameter in parameters:
        walker.parameter(parameter)
    walker.statement(definition.child_by_field_name("body"))
    return function


class _Walker(Translator):
    def __init__(self, function: DeviceFunction) -> None:
        super().__init__(function)
        self.arrays = 0
        self.skips: tuple[Guard, ...] = ()
        """The conditions under which no earlier `break` or `continue` was taken."""

    def new_address(self) -> int:
        self.arrays += 1
        return self.arrays * ARRAY_SPACING

    def new_local(self, declaration: Node, declarator: Node) -> Local:
        kinds = {node.type: node for node in reversed(list(descendants(declarator)))}
        type_name = self.text(declaration.child_by_field_name("type"))
        indirect = "pointer_declarator" in kinds or "array_declarator" in kinds
        local = Local(
            self.text(kinds.get("identifier")), element_bytes=bytes_of(type_name) if indirect else 0
        )
        local.unsigned = is_unsigned(type_name) and "pointer_declarator" not in kinds
        self.names[local.name] = local
        return local

    def parameter(self, node: Node) -> None:
        if declarator := node.child_by_field_name("declarator"):
            local = self.new_local(node, declarator)
            local.space = "parameter" if local.element_bytes == 0 else "global"
            local.address = self.new_address() if local.space == "global" else None

    def declaration(self, node: Node) -> None:
        for declarator in node.children_by_field_name("declarator"):
            initial = declarator.child_by_field_name("value")
            value = self.value(initial)
            target = (declarator.child_by_field_name("declarator") if initial else None) or declarator
            local = self.new_local(node, target)
            if "__shared__" in self.text(node, declarator.start_byte - node.start_byte):
                self.shared_array(local, target)
            elif target.type == "array_declarator":
                local.space = "array"
                if self.text(target.child_by_field_name("size")) != "1":
                    local.definitions += [None, None]
            if initial:
                self.assign(local, value)

    def shared_array(self, local: Local, declarator: Node) -> None:
        local.space, local.address, local.unsigned = "shared", self.new_address(), False
        self.function.shared.append(local)
        if size := re.fullmatch(r"\w+\[(\d{1,12})\]", self.text(declarator, 200)):
            self.function.static_shared_bytes[local.name] = int(size[1]) * (local.element_bytes or 0)

    def statement(self, node: Node | None) -> None:
        if node is None:
            return
        match node.type:
            case "compound_statement" | "else_clause":
                self.block(parts(node))
            case "declaration":
                self.declaration(node)
            case "if_statement":
                condition = self.field(node, "condition")
                self.branch(Guard(condition, node), node.child_by_field_name("consequence"))
                self.branch(Guard(apply("!", condition), node, True), node.child_by_field_name("alternative"))
            case "for_statement" | "while_statement" | "do_statement":
                self.loop(node)
            case "return_statement":
                self.exits = (*self.exits, self.reached())
            case "break_statement" | "continue_statement":
                self.skips = (*self.skips, Guard(apply("!", self.reached()), node))
                if self.loops and node.type == "break_statement":
                    self.loops[-1].trips = None
            case "expression_statement":
                self.value(parts(node)[0] if parts(node) else None)
            case kind if kind.startswith(("preproc_if", "preproc_el")) or kind.endswith("_statement"):
                # Whether this runs, and for whom, is unknown.
                self.record(node, {"unknown"}, [])
                self.branch(Guard(None, node), *parts(node))

    def reached(self) -> Expression:
        always: Expression = 1
        return reduce(lambda so_far, guard: apply("&&", so_far, guard.condition), self.guards, always)

    def block(self, statements: list[Node]) -> None:
        outer, self.names = self.guards, self.names.new_child()
        for statement in statements:
            earlier = len(self.skips)
            self.statement(statement)
            self.guards += self.skips[earlier:]
        self.guards, self.names = outer, self.names.parents

    def branch(self, guard: Guard, *bodies: Node | None) -> None:
        outer, self.guards = self.guards, (*self.guards, guard)
        self.block([body for body in bodies if body])
        self.guards = outer

    def loop(self, node: Node) -> None:
        self.names, skips, loop = self.names.new_child(), self.skips, Loop(node)
        initializer = node.child_by_field_name("initializer")
        if initializer and initializer.type == "declaration":
            self.declaration(initializer)
            self.count(loop)
        else:
            self.value(initializer)
        self.loops = (*self.loops, loop)
        if loop.counter is None:
            self.field(node, "condition")
            self.field(node, "update")
        else:
            loop.counter.changed_in.add(loop)
        self.statement(node.child_by_field_name("body"))
        if loop.counter and len(loop.counter.definitions) > 1:
            loop.counter = loop.trips = None
        self.loops, self.skips, self.names = self.loops[:-1], skips, self.names.parents

    def count(self, loop: Loop) -> None:
        """Recognise `for (int i = start; i < limit; ++i)`, or with `i += step`."""
        condition, update = (loop.node.child_by_field_name(name) for name in ("condition", "update"))
        if not condition or not update or self.text(condition.child_by_field_name("operator")) != "<":
            return
        counter = self.names.maps[0].get(self.text(condition.child_by_field_name("left")))
        sign = self.text(update.child_by_field_name("operator"))
        if (
            not counter
            or not counter.definitions
            or self.root(update) is not counter
            or sign not in ("++", "+=")
        ):
            return
        loop.counter, start = counter, counter.definitions[0]
        step = 1 if sign == "++" else self.field(update, "right")
        span = apply("-", self.field(condition, "right"), start)
        loop.trips = apply("max", 0, apply("floordiv", apply("+", span, apply("-", step, 1)), step))
        counter.definitions = [Iteration("iteration", (start, step), loop)]
