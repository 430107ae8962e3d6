"""What a script's names stand for, worked out without running it."""

import ast
import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reprokit.probe.porting_check import may_ask
from reprokit.source.file import Source, defaults_of, parametrized_names

Scoping = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Import = ast.Import | ast.ImportFrom
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scope = Scoping | ast.ClassDef | _Comprehension
_Binder = Import | _Scope | ast.Name | ast.arg | ast.ExceptHandler | ast.pattern
_MOST_ALIASES_FOLLOWED = 12


@dataclass(frozen=True)
class Binding:
    """One place where a name gets a value."""

    node: ast.AST
    path: str | None = None
    """What an import binds, as a dotted name."""
    value: ast.expr | None = None
    """What is assigned, or what the value is an item of."""
    exact: bool = False
    """The name is the value itself."""


@dataclass(frozen=True)
class Use:
    """A dotted name, such as `T.axis.spatial`, that starts at something imported from TVM."""

    links: list[ast.Name | ast.Attribute]
    base: str
    """What its first word stands for."""
    statement: Import

    @property
    def words(self) -> list[str]:
        return [link.id if isinstance(link, ast.Name) else link.attr for link in self.links]

    @property
    def path(self) -> str:
        return ".".join([self.base, *self.words[1:]])


def imported_path(statement: Import, alias: ast.alias) -> str:
    if isinstance(statement, ast.Import):
        return alias.name
    return f"{'.' * statement.level}{statement.module or ''}.{alias.name}"


class Names:
    def __init__(self, source: Source) -> None:
        self.source, self.tree, self.parents, self.all = source, source.tree, source.parents, source.all
        self._bindings: dict[tuple[ast.AST, str], list[Binding]] = defaultdict(list)
        self._scopes: dict[ast.AST, ast.AST] = {}
        self._declared = {
            (self.scope(node), name)
            for node in source.nodes
            if isinstance(node, ast.Global | ast.Nonlocal)
            for name in node.names
        }
        for node in source.nodes:
            for name, binding in self._bound_by(node) if isinstance(node, _Binder) else ():
                self._bindings[self._home(node, name), name].append(binding)
        for bindings in self._bindings.values():
            bindings.sort(key=_place_of)
        self.words = self.bound | {node.id for node in self.all(ast.Name)}
        self.imports = [
            (statement, alias)
            for statement in source.nodes
            if isinstance(statement, Import)
            for alias in statement.names
            if may_ask(imported_path(statement, alias).removesuffix(".*"))
        ]

    @cached_property
    def uses(self) -> list[Use]:
        return [use for name in self.all(ast.Name) if (use := self._longest_use(name))]

    def ancestry(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Pairs of a parent and its child, outwards."""
        while parent := self.parents.get(node):
            yield parent, node
            node = parent

    def scope(self, node: ast.AST) -> ast.AST:
        if node not in self._scopes:
            self._scopes[node] = self._find_scope(node)
        return self._scopes[node]

    def _find_scope(self, node: ast.AST) -> ast.AST:
        for parent, child in self.ancestry(node):
            if not isinstance(parent, _Scope):
                continue
            if isinstance(parent, _Comprehension) or (isinstance(parent, Scoping) and type(node) is ast.arg):
                return parent
            if isinstance(parent, Scoping | ast.ClassDef) and (
                isinstance(child, ast.stmt) or child is parent.body
            ):
                return parent
        return self.tree

    def scope_of(self, name: str, at: ast.AST) -> ast.AST:
        """The scope whose variable `name` means at that place."""
        scope = innermost = self.scope(at)
        while scope is not self.tree and (
            (scope, name) not in self._bindings
            or (isinstance(scope, ast.ClassDef) and scope is not innermost)
        ):
            scope = self.scope(scope)
        return scope

    def bindings(self, name: str, at: ast.AST) -> list[Binding]:
        """Every place that gives this variable a value, in the order written."""
        return self._bindings.get((self.scope_of(name, at), name), [])

    @property
    def bound(self) -> set[str]:
        """Every name that is given a value, in any scope."""
        return {name for _, name in self._bindings}

    @property
    def variables(self) -> set[tuple[ast.AST, str]]:
        """Each name that is bound, with the scope that holds it."""
        return {key for key, bindings in self._bindings.items() if bindings}

    def packages(self) -> dict[str, str]:
        """For each name that an import binds, the top-level package that it comes from."""
        bindings = ((name, each) for (_, name), found in self._bindings.items() for each in found)
        return {name: each.path.partition(".")[0] for name, each in bindings if each.path}

    def meaning(self, name: str, at: ast.AST, depth: int = 0) -> tuple[str, Import] | None:
        """The dotted name that a word stands for there, and the import that it comes from."""
        binding = self._current(name, at)
        if binding is None or depth > _MOST_ALIASES_FOLLOWED:
            return None
        if binding.path and isinstance(binding.node, Import):
            return binding.path, binding.node
        use = self.use(binding.value, depth + 1) if binding.exact and binding.value else None
        return (use.path, use.statement) if use else None

    def use(self, node: ast.expr, depth: int = 0) -> Use | None:
        links: list[ast.Name | ast.Attribute] = []
        while isinstance(node, ast.Attribute):
            links.insert(0, node)
            node = node.value
        if not isinstance(node, ast.Name) or not (meaning := self.meaning(node.id, node, depth)):
            return None
        use = Use([node, *links], *meaning)
        return use if may_ask(use.path) else None

    def path(self, node: ast.expr) -> str:
        """The dotted name in TVM that an expression stands for, or "" if it is no such name."""
        use = self.use(node)
        return use.path if use else ""

    def origins(self, node: ast.expr) -> set[str]:
        """The imported or locally defined things that a value was got from. Empty when unknown."""
        found, pending, seen = set(), [node], set()
        while pending:
            if (node := pending.pop()) in seen:
                continue
            seen.add(node)
            if path := self.path(node):
                found.add(path)
            elif isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
                pending.append(node.func if isinstance(node, ast.Call) else node.value)
            elif isinstance(node, ast.Name):
                for binding in self.bindings(node.id, node):
                    pending += [binding.value] if binding.value else []
                    found |= {binding.path} if binding.path else set()
        return found

    def values(self, node: ast.expr) -> list[ast.expr]:
        """The expressions that a value may have been written as, through names, lists and parameters."""
        found, pending, seen = [], [node], set()
        while pending:
            if (node := pending.pop()) in seen:
                continue
            seen.add(node)
            if isinstance(node, ast.Name):
                pending += [value for each in self.bindings(node.id, node) for value in self._given(each)]
            elif isinstance(node, ast.List | ast.Tuple | ast.Set):
                pending += node.elts
            elif isinstance(node, ast.IfExp):
                pending += [node.body, node.orelse]
            elif isinstance(node, ast.BoolOp):
                pending += node.values
            elif isinstance(node, ast.Subscript):
                pending.append(node.value)
            else:
                found.append(node)
        return found

    def is_optional(self, node: ast.AST) -> bool:
        """Whether the script itself allows for this name's absence."""
        for parent, child in self.ancestry(node):
            if isinstance(parent, ast.Try) and child not in parent.finalbody:
                caught = " ".join(ast.unparse(each.type) for each in parent.handlers if each.type)
                other_ways = [each for each in parent.handlers if not _gives_up(each)]
                if other_ways and ("ImportError" in caught or "AttributeError" in caught):
                    return True
            if isinstance(parent, ast.If | ast.IfExp) and "hasattr(" in ast.unparse(parent.test):
                return True
        return False

    def own_attributes(self) -> set[str]:
        """The attributes that the script's own classes and objects have."""
        members = {name for scope, name in self._bindings if isinstance(scope, ast.ClassDef)}
        return members | {node.attr for node in self.all(ast.Attribute) if isinstance(node.ctx, ast.Store)}

    def _home(self, node: ast.AST, name: str) -> ast.AST:
        scope = self.scope(node)
        while (scope, name) in self._declared and scope is not self.tree:
            scope = self.scope(scope)
        return scope

    def _current(self, name: str, at: ast.AST) -> Binding | None:
        bindings = self.bindings(name, at)
        if len(bindings) > 1 and self.scope(bindings[0].node) is self.scope(at):
            within = {at, *self.source.ancestors(at)}
            count = bisect.bisect_left(bindings, _position(at), key=_place_of)
            earlier = (bindings[index] for index in reversed(range(count)))
            if found := self._likeliest(each for each in earlier if each.value not in within):
                return found
        return self._likeliest(reversed(bindings))

    def _likeliest(self, latest_first: Iterator[Binding]) -> Binding | None:
        fallback = None
        for binding in latest_first:
            # `except ImportError: tvm = None` gives the name no other meaning.
            if _is_none(binding.value):
                continue
            # A fallback in a handler is not reached once the import in the `try` has been ported.
            if not self._is_fallback(binding):
                return binding
            fallback = fallback or binding
        return fallback

    def _is_fallback(self, binding: Binding) -> bool:
        return any(isinstance(up, ast.ExceptHandler) for up in self.source.ancestors(binding.node))

    def _longest_use(self, name: ast.Name) -> Use | None:
        node: ast.expr = name
        while isinstance(parent := self.parents[node], ast.Attribute) and isinstance(parent.ctx, ast.Load):
            node = parent
        return self.use(node) if isinstance(name.ctx, ast.Load) else None

    def _bound_by(self, node: ast.AST) -> Iterator[tuple[str, Binding]]:
        if isinstance(node, Import):
            for alias in node.names:
                whole = alias.asname or isinstance(node, ast.ImportFrom)
                name = alias.asname or alias.name.partition(".")[0]
                yield name, Binding(node, path=imported_path(node, alias) if whole else name)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, Binding(node)
        elif isinstance(node, ast.arg):
            yield node.arg, Binding(node)
        elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            yield node.name, Binding(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, self._assignment(node)

    def _assignment(self, name: ast.Name) -> Binding:
        for parent, child in self.ancestry(name):
            if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr):
                return Binding(name, value=parent.value, exact=child is name)
            if isinstance(parent, ast.For | ast.comprehension):
                return Binding(name, value=parent.iter)
            if isinstance(parent, ast.withitem):
                return Binding(name, value=parent.context_expr)
            if isinstance(parent, ast.stmt):
                break
        return Binding(name)

    def _given(self, binding: Binding) -> list[ast.expr]:
        """What a binding assigns. For a parameter, that is its default and what callers pass."""
        if not isinstance(parameter := binding.node, ast.arg):
            return [binding.value] if binding.value else []
        function = self.scope(parameter)
        if not isinstance(function, ast.FunctionDef):
            return []
        positional, pairs = function.args.posonlyargs + function.args.args, defaults_of(function.args)
        for call in self.all(ast.Call):
            if isinstance(call.func, ast.Name) and call.func.id == function.name:
                pairs += zip(positional, call.args, strict=False)
                pairs += [(parameter, each.value) for each in call.keywords if each.arg == parameter.arg]
            elif call in function.decorator_list and parameter.arg in parametrized_names(call):
                pairs.append((parameter, call.args[1]))
        return [value for each, value in pairs if each is parameter]


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _place_of(binding: Binding) -> tuple[int, int]:
    return _position(binding.node)


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _gives_up(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1]
    return isinstance(last, ast.Raise) or "exit(" in ast.unparse(last)
