"""Rules over the values and shapes that a kernel was given."""

import ast
import math
import re
import struct
from collections.abc import Iterator, Mapping
from itertools import chain

from reprokit.bundle.kernel import Argument, Kernel
from reprokit.bundle.model import Finding
from reprokit.diagnose.evidence import Case, line_of, quote, unblamed
from reprokit.diagnose.expressions import Budget, Evaluator, Operation, Value, Variable, parts_of
from reprokit.diagnose.script import Access, Buffer, Counter, PrimFunc

_ORDINARY_FLOATS = (1e-7, 1e6)
_FAR = 100
"""Without the kernel's text, an index must be this many times the largest tensor to be suspect."""


class _Corner(Evaluator):
    """One real point of a kernel's iteration space: every counter at its end, except some at their start."""

    def __init__(
        self, budget: Budget, given: Mapping[Variable, int], early: frozenset[Variable] = frozenset()
    ):
        super().__init__(budget)
        self.given, self.early = given, early

    def variable(self, variable: Variable) -> Value:
        if isinstance(variable, Counter):
            at_start = self.early & {
                variable,
                _EVERY_COUNTER,
                _ALL_THREAD_IDS if variable.of_thread else None,
            }
            return self(variable.first if at_start else variable.last)
        return super().variable(variable) if variable.definitions else self.given.get(variable)

    def special(self, operation: Operation) -> Value:
        return self(operation.operands[0])

    def overrun(self, access: Access) -> tuple[int, int, int] | None:
        """The axis, the index and the extent, when this point lies outside the buffer."""
        for axis, (expression, size) in enumerate(zip(access.indices, access.buffer.shape, strict=True)):
            index, extent = self(expression), self(size)
            if isinstance(index, int) and isinstance(extent, int) and extent > 0 and not 0 <= index < extent:
                return axis, index, extent
        return None

    def reaches(self, access: Access) -> bool | None:
        conditions = [self(guard) for guard in access.guards]
        return False if 0 in conditions else None if None in conditions else True


# These stand for groups of counters in `early`. Lane, warp and thread indices depend on each other, so they
# move together.
_ALL_THREAD_IDS = Variable("thread")
_EVERY_COUNTER = Variable("all")


def _bound_arguments(
    kernel: Kernel, functions: list[PrimFunc]
) -> Iterator[tuple[PrimFunc, dict[Variable, Argument]]]:
    for function in functions:
        launched = len(functions) == 1 or function.name == kernel.launched
        fits = launched and len(function.parameters) == len(kernel.arguments)
        yield function, dict(zip(function.parameters, kernel.arguments, strict=True)) if fits else {}


def _sizes(arguments: Mapping[Variable, Argument]) -> dict[Variable, int]:
    sizes: dict[Variable, int] = {}
    for parameter, argument in arguments.items():
        if isinstance(parameter, Buffer):
            pairs = zip(parameter.shape, argument.shape, strict=False)
            sizes |= {size: extent for size, extent in pairs if isinstance(size, Variable)}
        elif not argument.shape and (span := _integer_span(argument)):
            sizes[parameter] = span[0]
    return sizes


def _integer_span(argument: Argument) -> tuple[int, int] | None:
    known = [argument.statistics.min, argument.statistics.max] if argument.statistics else argument.values
    numbers = [
        int(number) for number in known or [] if isinstance(number, int | float) and abs(number) < 2**64
    ]
    return (min(numbers), max(numbers)) if numbers and re.fullmatch(r"u?int\d\d?", argument.dtype) else None


def _code(access: Access) -> str:
    return quote(ast.unparse(access.node))


def _float_bits(name: str, argument: Argument) -> Iterator[Finding]:
    span = _integer_span(argument)
    size = {"int32": 4, "uint32": 4, "int64": 8, "uint64": 8}.get(argument.dtype)
    if not span or not size:
        return
    numbers = [n for n in (*reversed(span), *(argument.values or [])[:256]) if n and isinstance(n, int)]
    raw = [(number % 256**size).to_bytes(size, "little") for number in numbers]
    floats = [struct.unpack("<f" if size == 4 else "<d", each)[0] for each in raw]
    if floats and all(_ORDINARY_FLOATS[0] < abs(each) < _ORDINARY_FLOATS[1] for each in floats):
        yield Finding(
            rule="float-bits-as-integers",
            summary=f"The integers in {name} look like the bits of floats",
            evidence=f"{numbers[0]:,} has the bits of the float{size * 8} {floats[0]:.4g}",
            cause="The tensor was probably filled as floats, or reinterpreted where it should be converted. "
            "TVM's random fill for tuning does this to integer inputs.",
            advice="Fill it with valid integers, and convert with astype, not view.",
            points_at="kernel",
        )


def _index_finding(summary: str, evidence: str) -> Finding:
    return Finding(
        rule="index-out-of-range",
        summary=summary,
        evidence=evidence,
        cause="Used as indices with no check, they send reads or writes to memory that is not the tensor's.",
        advice="Check where these values come from; the kernel itself may well be right.",
        points_at="kernel",
    )


def _indexed_outside(
    function: PrimFunc, parameter: Buffer, given: Mapping[Variable, int], budget: Budget
) -> Iterator[tuple[Access, int, bool | None]]:
    """Each access that the parameter's value sends outside, with the extent and whether it is reached."""
    for early in (frozenset({_EVERY_COUNTER}), frozenset()):
        corner = _Corner(budget, given, early)
        for access in function.accesses:
            overrun = corner.overrun(access)
            if overrun and parameter in parts_of(access.indices[overrun[0]]):
                yield access, overrun[2], corner.reaches(access)


def _bad_indices(
    case: Case, function: PrimFunc, arguments: dict[Variable, Argument], budget: Budget
) -> Iterator[Finding]:
    sizes = _sizes(arguments)
    for parameter, argument in arguments.items():
        span = _integer_span(argument)
        # What the kernel writes holds leftovers before the launch.
        if not span or not isinstance(parameter, Buffer) or parameter.written:
            continue
        for access, extent, reached in chain.from_iterable(
            _indexed_outside(function, parameter, {**sizes, parameter: value}, budget) for value in span[::-1]
        ):
            # A guard that cannot be followed may be what keeps the value out, so more evidence is needed.
            if reached or (reached is None and case.crashed and max(map(abs, span)) > _FAR * extent):
                summary = f"{parameter.name} holds values outside the tensor that it indexes"
                evidence = (
                    f"values from {span[0]:,} to {span[1]:,}; {_code(access)} allows 0 to {extent - 1:,}"
                )
                finding = _index_finding(summary, evidence)
                yield finding if reached else unblamed(finding)
                yield from _float_bits(parameter.name, argument)
                break


def _suspect_indices(kernel: Kernel) -> Iterator[Finding]:
    tensors = [argument for argument in kernel.arguments[:64] if 0 < len(argument.shape) < 16]
    largest = max((math.prod(argument.shape) for argument in tensors), default=0)
    for number, argument in enumerate(kernel.arguments[:64]):
        span = _integer_span(argument) if argument.shape and argument.dtype in ("int32", "int64") else None
        if span and 0 < _FAR * largest < max(map(abs, span)):
            name = f"argument {number}"
            evidence = f"values from {span[0]:,} to {span[1]:,}; the largest tensor has {largest:,} elements"
            yield unblamed(
                _index_finding(f"If {name} holds indices, they are far outside every tensor", evidence)
            )
            yield from map(unblamed, _float_bits(name, argument))


def index_values(case: Case) -> Iterator[Finding]:
    budget = Budget(0.5)
    could_be_why = case.crashed or case.bundle.failure.kind in ("mismatch", "hang", "exit")
    for kernel, functions in case.scripts if could_be_why or case.bundle.failure.stage == "launch" else ():
        bound = [
            (function, arguments) for function, arguments in _bound_arguments(kernel, functions) if arguments
        ]
        found = [
            finding for function, given in bound for finding in _bad_indices(case, function, given, budget)
        ]
        yield from found
        # TVMScript prints a one-element buffer as a scalar, and the index into it is lost.
        hides_indices = any(argument.shape == [1] for argument in kernel.arguments)
        if case.crashed and not found and (hides_indices or not bound):
            yield from _suspect_indices(kernel)


def _tile(access: Access, overrun: tuple[int, int, int], corner: _Corner) -> int | None:
    """The stride of a counter whose last step is what carries the index past the end."""
    axis, index, extent = overrun
    tiles = set()
    for counter in (part for part in parts_of(access.indices[axis]) if isinstance(part, Counter)):
        start = _Corner(corner.budget, corner.given, corner.early | {counter})(access.indices[axis])
        first, last = corner(counter.first), corner(counter.last)
        if isinstance(start, int) and isinstance(first, int) and isinstance(last, int) and last > first:
            tiles |= {(index - start) // (last - first), last - first + 1}
    fitting = [tile for tile in tiles if 0 <= index - extent < tile - 1 and (index + 1) % tile == 0]
    return min(fitting, default=None)


def _past_the_end(function: PrimFunc, sizes: dict[Variable, int], budget: Budget) -> Iterator[Finding]:
    corners = [_Corner(budget, sizes), _Corner(budget, sizes, frozenset({_ALL_THREAD_IDS}))]
    for corner, access in ((corner, access) for corner in corners for access in function.accesses):
        overrun = corner.overrun(access)
        if overrun and corner.reaches(access) and (tile := _tile(access, overrun, corner)):
            yield _overrun_finding(access, overrun, tile)
            return


def _overrun_finding(access: Access, overrun: tuple[int, int, int], tile: int) -> Finding:
    axis, index, extent = overrun
    evidence = f"{_code(access)} reaches {index:,} on axis {axis}, which ends at {extent - 1:,}"
    counters = [part for part in parts_of(access.indices[axis]) if isinstance(part, Counter)]
    if len(counters) == 1 and not counters[0].of_thread and index + 1 == tile:
        return Finding(
            rule="loop-past-the-end",
            summary=f"A loop of {tile:,} steps indexes an axis of {extent:,} in {access.buffer.name}",
            evidence=evidence,
            cause="The loop is longer than the axis, and nothing guards the access.",
            advice="Check whether the axis should be broadcast, or the loop should be shorter.",
            points_at="kernel",
        )
    return Finding(
        rule="tile-does-not-divide",
        summary=f"Tiles of {tile:,} do not divide an axis of {extent:,} in {access.buffer.name}",
        evidence=evidence,
        cause="Nothing guards the last tile, so it takes in the next row or memory past the buffer.",
        advice=f"Guard the access with a test against {extent}, or pad that axis to {index + 1}.",
        points_at="kernel",
    )


def accesses_past_the_end(case: Case) -> Iterator[Finding]:
    budget = Budget(0.5)
    for kernel, functions in case.scripts:
        script = kernel.script or ""
        # Schedulable blocks usually come from TVM's own operators.
        by_hand = "device_entry" in script or not re.search(r"\.s?block\(", script)
        for function, arguments in _bound_arguments(kernel, functions):
            for finding in _past_the_end(function, _sizes(arguments), budget):
                yield finding if by_hand and not case.before_any_launch else unblamed(finding)


def not_finite(case: Case) -> Iterator[Finding]:
    mismatch = case.bundle.failure.mismatch
    seen = [word for word, flag in (("NaN", "nan"), ("Inf", "inf")) if getattr(mismatch, flag, False)]
    said = case.find(r"(?i)\b(nan|inf) location mismatch|(?:outputs?|results?) (?:contains?|has) (nan|inf)\b")
    if not seen and not said:
        return
    evidence = line_of(said) if said else f"{' and '.join(seen)} on one side of the comparison only"
    inputs = [
        f"{parameter.name} held {statistics.nan} NaN and {statistics.inf} Inf before the launch"
        for kernel, functions in case.scripts
        for _, arguments in _bound_arguments(kernel, functions)
        for parameter, argument in arguments.items()
        if (statistics := argument.statistics) and (statistics.nan or statistics.inf)
    ]
    yield Finding(
        rule="nan-or-inf",
        summary="The result holds NaN or Inf",
        evidence=quote("; ".join([evidence, *inputs[:2]])),
        cause="Some were there before the kernel ran: in an input, or in an output that it never wrote."
        if inputs
        else "Usually an overflow (exp of a large value, a sum in half precision), a division by zero, or "
        "memory that was never written.",
        advice="Check the inputs, subtract the maximum before exp, and accumulate in float32.",
    )
