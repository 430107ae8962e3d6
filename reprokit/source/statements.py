"""A script as a list of statements: which one a line belongs to, and what decides whether it runs."""

import ast
import re
from functools import cached_property, lru_cache

from reprokit.source.file import Source, is_kernel, lines_of, parse
from reprokit.source.names import Names

_LEAVES = re.compile(r"return\b|continue\b|break\b|(\w+\.)?_?exit\(")
_BRANCHES = ast.If | ast.For | ast.While | ast.Match


class Outline:
    """The statements of one file. A file that is not Python has none."""

    def __init__(self, text: str) -> None:
        self.source = parse(text) or Source("", "")
        self.statements = self.source.statements
        # Later statements are the inner ones, as in `if wrong: raise Error`.
        self._by_line = {line: node for node in self.statements for line in self.lines(node)}

    @staticmethod
    def lines(node: ast.stmt) -> range:
        """The line numbers of a statement. Those of a compound statement leave out its body."""
        body = getattr(node, "body", None) or [case.pattern for case in getattr(node, "cases", [])]
        last = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or node.lineno
        return range(lines_of(node).start, last + 1)

    def at(self, line: int | None) -> ast.stmt | None:
        return self._by_line.get(line or 0)

    def text(self, node: ast.stmt) -> str:
        """The code of a statement on one line. A compound statement gives only its first line."""
        if hasattr(node, "body") or hasattr(node, "cases"):
            return self.source.lines[node.lineno - 1].strip()
        return " ".join(self.source.text[slice(*self.source.span(node))].split())

    def text_at(self, line: int) -> str:
        node = self.at(line)
        if node and not hasattr(node, "body"):
            return self.text(node)
        return "".join(self.source.lines[line - 1 : line]).strip()

    def is_tvmscript(self, node: ast.stmt) -> bool:
        """TVM parses such a statement, and Python does not run it."""
        return any(isinstance(up, ast.FunctionDef) and is_kernel(up) for up in self.source.ancestors(node))

    def _enclosing(self, node: ast.AST) -> list[ast.AST]:
        """The nodes around `node`, innermost first, up to the function that holds it."""
        found = []
        for parent in self.source.ancestors(node):
            if isinstance(parent, ast.FunctionDef | ast.AsyncFunctionDef | ast.Module):
                break
            found.append(parent)
        return found

    def loop_names(self, line: int) -> list[str]:
        node = self.at(line)
        loops = [up for up in self._enclosing(node) if isinstance(up, ast.For)] if node else []
        return [name.id for loop in loops for name in ast.walk(loop.target) if isinstance(name, ast.Name)]

    def guarded_step(self, node: ast.stmt) -> ast.stmt | None:
        """For a statement in an `except` block, the last statement of its `try`."""
        handlers = [up for up in self._enclosing(node) if isinstance(up, ast.ExceptHandler)]
        attempt = self.source.parents[handlers[-1]] if handlers else None
        return attempt.body[-1] if isinstance(attempt, ast.Try | ast.TryStar) else None

    def deciding(self, node: ast.stmt) -> ast.stmt | None:
        """The test that sends a run to `node` or past it: around it, or else an early exit before it."""
        branch = next((up for up in self._enclosing(node) if isinstance(up, _BRANCHES)), None)
        while isinstance(up := self.source.parents.get(branch or node), ast.If) and up.orelse == [branch]:
            branch = up
        if branch and "__name__" not in self.text(branch):
            return branch
        earlier = [s for s in ast.iter_child_nodes(self.source.parents[node]) if isinstance(s, ast.stmt)]
        for other in reversed(earlier[: earlier.index(node)]):
            inside = (each for each in ast.walk(other) if isinstance(each, ast.stmt))
            if isinstance(other, _BRANCHES | ast.Try) and any(_LEAVES.match(self.text(s)) for s in inside):
                return other.body[0] if isinstance(other, ast.Try) else other
        return None

    @cached_property
    def _uses_of_tvm(self) -> set[ast.AST]:
        names = Names(self.source)
        return {*(use.links[0] for use in names.uses), *(statement for statement, _ in names.imports)}

    def has_fallback(self, line: int | None) -> bool:
        """Whether an error on this line is answered by asking TVM in another way, as scripts do across versions."""
        node = self.at(line)
        attempts = (up for up in self._enclosing(node) if isinstance(up, ast.Try)) if node else iter(())
        attempt = next(attempts, None)
        answers = [step for handler in attempt.handlers for step in handler.body] if attempt else []
        binding = (step for step in answers if not isinstance(step, ast.Expr | ast.Raise))
        return any(inner in self._uses_of_tvm for step in binding for inner in ast.walk(step))


outline = lru_cache(maxsize=32)(Outline)
