"""A kernel as the rules see it: the places where something happens, and what leads to each."""

from dataclasses import dataclass, field

from tree_sitter import Node

from reprokit.diagnose.cuda.syntax import CudaSource, Effect
from reprokit.diagnose.evidence import quote
from reprokit.diagnose.expressions import Expression, Operation, Variable

ARRAY_SPACING = 1 << 22
"""Each array gets a made-up address, this far from the next, so that pointers can be compared."""


@dataclass(eq=False)
class Local(Variable):
    element_bytes: int | None = None
    """Of what it points to, for a pointer or an array."""
    address: int | None = None
    space: str = "register"
    """Or `shared`; `global` for a pointer parameter, `parameter` for another, `array` for a local array."""
    unsigned: bool = False
    changed_in: set["Loop"] = field(default_factory=set)


@dataclass(eq=False)
class Loop:
    node: Node
    counter: Local | None = None
    trips: Expression = None


@dataclass(frozen=True, eq=False)
class Iteration(Operation):
    """The value of a loop's counter. Its operands are the start and the step."""

    loop: Loop


@dataclass(frozen=True)
class Guard:
    condition: Expression
    node: Node
    negated: bool = False


@dataclass(eq=False)
class Site:
    node: Node
    effects: set[Effect]
    arguments: list[Expression]
    """Those passed by value. For a plain read or store, its address."""
    guards: tuple[Guard, ...]
    loops: tuple[Loop, ...]
    """Outermost first."""
    exits: tuple[Expression, ...]
    """The conditions under which a thread has already returned."""

    @property
    def position(self) -> int:
        return self.node.start_byte


@dataclass
class DeviceFunction:
    source: CudaSource
    name: str
    threads: int | None
    """From its launch bounds."""
    sites: list[Site] = field(default_factory=list)
    shared: list[Local] = field(default_factory=list)
    static_shared_bytes: dict[str, int] = field(default_factory=dict)
    axes_used: set[str] = field(default_factory=set)
    launch: dict[str, int | None] = field(default_factory=dict)
    """The extents that the TVMScript gives, when they agree with the launch bounds."""

    def having(self, *effects: Effect) -> list[Site]:
        self.source.budget.check()
        return [site for site in self.sites if not site.effects.isdisjoint(effects)]

    def cite(self, node: Node) -> str:
        """A line number and its code; of a long line, only the start and the end."""
        code = quote(self.source.text(node, 2000).partition("\n")[0].rstrip(" {"))
        return f"line {self.source.line_number(node)}: {code if len(code) <= 80 else f'{code[:52]}...{code[-25:]}'}"

    def cite_guard(self, guard: Guard) -> str:
        return ("the else of " if guard.negated else "") + self.cite(guard.node)
