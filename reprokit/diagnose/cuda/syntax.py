"""Parsing CUDA, and telling what its helper functions do from the PTX in them, since their names change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from reprokit.diagnose.expressions import Budget

Effect = Literal[
    "block-barrier", "other-barrier", "init", "wait", "parity", "signal", "tma-store", "bulk-group",
    "proxy-fence", "bulk-commit", "bulk-wait", "mma", "tmem-load", "tmem-store", "tmem-load-wait",
    "tmem-free", "wgmma", "wgmma-wait", "read", "store", "store-through-first", "elect", "thread-rank",
    "block-rank", "conditional", "repeats", "bulk-copy", "tensor-core", "unknown",
]  # fmt: skip

_IN_PTX: dict[Effect, str] = {
    "block-barrier": r"\bbar(?:rier)?(?:\.cta)?\.sync(?:\.aligned)? {1,9}%?\d{1,2} ?;",
    "other-barrier": r"\bbar(?:rier)?(?:\.cta)?\.(?:sync|red)|\bbarrier\.cluster\.wait",
    "init": r"\bmbarrier\.init\b",
    "wait": r"\bmbarrier\.(?:try|test)_wait",
    "parity": r"_wait\.parity",
    "signal": r"\bmbarrier\.arrive|\bmbarrier::(?:arrive|complete_tx)",
    "tma-store": r"\bcp\.(?:reduce\.)?async\.bulk(?:\.tensor\.\dd)?\.global\.shared",
    "bulk-group": r"\.bulk_group\b",
    "proxy-fence": r"\bfence\.proxy\.async",
    "bulk-commit": r"\bbulk\.commit_group",
    "bulk-wait": r"\bbulk\.wait_group",
    "mma": r"\btcgen05\.mma\b",
    "tmem-load": r"\btcgen05\.ld\b",
    "tmem-store": r"\btcgen05\.st\b",
    "tmem-load-wait": r"\btcgen05\.wait::ld",
    "tmem-free": r"\btcgen05\.dealloc",
    "wgmma": r"\bwgmma\.mma_async",
    "wgmma-wait": r"\bwgmma\.wait_group",
    "store": r"(?<![\w.])(?:st\.(?!async|bulk|global|local)|stmatrix\.)",
    "bulk-copy": r"\bcp\.(?:reduce\.)?async\.bulk\.(?:tensor|shared|global)",
    "tensor-core": r"\btcgen05\.mma\b|\bwgmma\.mma_async|\bmma\.(?:sync|sp)\b",
    "elect": r"\belect\.sync",
    "block-rank": r"%cluster_ctarank|%cluster_ctaid",
    "conditional": r"@!?%{0,2}\w{1,20} ",
    "repeats": r"\bbra\b",
}
_SYNCHRONISES = re.compile(r"(?i)barrier|fence|sync|wait|commit|arrive")
_HARMLESS = re.compile(r"__(?:shfl|syncwarp|ballot|any|all|match|reduce|threadfence)|(?:nvcuda::)?wmma::")
# The grammar stumbles over these, and no rule needs them from the tree.
_ATTRIBUTE = re.compile(rb"\b(?:__align__|alignas) ?\(\d{1,9}\)|\b__grid_constant__\b")
_KERNEL_START = re.compile(rb'^extern "C" __global__', re.MULTILINE)
_CHUNK = 4096


@dataclass
class Helper:
    effects: set[Effect] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    outputs: set[int] = field(default_factory=set)
    """The positions of parameters that are references."""
    returns_argument: bool = False


def descendants(node: Node, stop_at: str = "") -> Iterator[Node]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if node.type != stop_at:
            waiting += reversed(node.named_children)


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def ptx_effects(ptx: str) -> set[Effect]:
    return {effect for effect, pattern in _IN_PTX.items() if re.search(pattern, ptx)}


@cache
def _language() -> Language:
    return Language(tree_sitter_cuda.language())


class CudaSource:
    def __init__(self, text: str, budget: Budget) -> None:
        self.budget = budget
        self.original = text.encode(errors="replace")
        self._bytes = _ATTRIBUTE.sub(lambda match: b" " * len(match[0]), self.original)
        self.helpers: dict[str, Helper] = {}
        self.kernels: list[Node] = []
        self._all_parsed = True
        # The header's macros can derail the parser, so the kernels get a fresh start.
        first_kernel = _KERNEL_START.search(self._bytes)
        split = first_kernel.start() if first_kernel else 0
        for piece in (self._bytes[:split], b" " * split + self._bytes[split:]):
            for node in descendants(self._parse(piece), stop_at="function_definition"):
                if node.type == "function_definition":
                    self._add(node)

    def _parse(self, piece: bytes) -> Node:
        # Recovering from errors can be slow, so the input ends early when time runs out.
        def read(offset: int, _point: object) -> bytes:
            return b"" if self.budget.spent else piece[offset : offset + _CHUNK]

        tree = Parser(_language()).parse(read)
        self.budget.check()
        return tree.root_node

    def text(self, node: Node | None, limit: int = 20_000) -> str:
        if node is None:
            return ""
        return self._bytes[node.start_byte : min(node.end_byte, node.start_byte + limit)].decode(
            errors="replace"
        )

    def line_number(self, node: Node) -> int:
        return self.original.count(b"\n", 0, node.start_byte) + 1

    def signature(self, function: Node) -> tuple[str, list[Node]]:
        declarator = function.child_by_field_name("declarator")
        for node in descendants(declarator) if declarator else ():
            if node.type == "function_declarator":
                return self.text(node.child_by_field_name("declarator")), parts(
                    node.child_by_field_name("parameters")
                )
        return "", []

    def ptx(self, node: Node) -> str:
        strings = [part for part in descendants(node) if part.type in ("string_content", "escape_sequence")]
        return "".join(self.text(part) if part.type == "string_content" else " " for part in strings)

    def _add(self, function: Node) -> None:
        self.budget.check()
        body = function.child_by_field_name("body")
        if body is None:
            return
        if b"__global__" in self._bytes[function.start_byte : body.start_byte]:
            self._all_parsed &= not body.has_error
            self.kernels += [] if body.has_error else [function]
            return
        name, parameters = self.signature(function)
        helper = self.helpers.setdefault(name, Helper())
        helper.outputs |= {n for n, parameter in enumerate(parameters) if "&" in self.text(parameter)}
        helper.effects |= ptx_effects(self.ptx(body))
        for node in descendants(body):
            self._note(helper, node)
        only = parts(body)[0] if len(parts(body)) == 1 else None
        helper.returns_argument = bool(re.fullmatch(r"return __cvta_\w+\(\w+\);", self.text(only, 200)))

    def _note(self, helper: Helper, node: Node) -> None:
        if node.type == "call_expression":
            helper.calls.add(self.text(node.child_by_field_name("function"), 200))
        elif node.type in ("if_statement", "switch_statement"):
            helper.effects.add("conditional")
        elif node.type in ("while_statement", "do_statement"):
            helper.effects.add("repeats")
        elif node.type == "assignment_expression" and self.text(node, 1) == "*":
            helper.effects.add("store-through-first")

    def never_does(self, effect: str) -> bool:
        """True only when every kernel could be read."""
        for node in (node for kernel in self.kernels for node in descendants(kernel)):
            if node.type == "gnu_asm_expression" and effect in ptx_effects(self.ptx(node)):
                return False
            name = (
                self.text(node.child_by_field_name("function"), 200) if node.type == "call_expression" else ""
            )
            if name and self.effects_of(name) & {effect, "unknown"}:
                return False
        return bool(self.kernels) and self._all_parsed

    def effects_of(self, name: str) -> set[Effect]:
        effects: set[Effect] = set()
        waiting, seen = [name], {name}
        while waiting:
            self.budget.check()
            helper = self.helpers.get(current := waiting.pop())
            effects |= helper.effects if helper else _builtin_effects(current)
            waiting += helper.calls - seen if helper else ()
            seen |= helper.calls if helper else set()
        return effects


def _builtin_effects(name: str) -> set[Effect]:
    if name.startswith("__syncthreads"):
        return {"block-barrier"}
    if name.endswith("wmma::mma_sync"):
        return {"tensor-core"}
    if name.endswith("this_thread_block().thread_rank"):
        return {"thread-rank"}
    if re.search(r"(?:cluster|block|grid)\(\)\.sync$", name):
        return {"other-barrier"}
    return {"unknown"} if _SYNCHRONISES.search(name) and not _HARMLESS.match(name) else set()
