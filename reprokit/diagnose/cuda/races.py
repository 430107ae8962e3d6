"""Shared memory that two warps use with no barrier between, found by stepping through the first block."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice

from reprokit.bundle.model import Finding
from reprokit.diagnose.cuda.model import ARRAY_SPACING, DeviceFunction, Loop, Site
from reprokit.diagnose.cuda.syntax import Effect
from reprokit.diagnose.cuda.threads import WARP, Moment, ThreadBlock
from reprokit.diagnose.reports import RACE_ADVICE, RACE_CAUSE

_BARRIERS: tuple[Effect, ...] = ("block-barrier", "other-barrier", "wait")
_FIRST_TRIPS = 3
_MOST_ACCESSES = 60_000
"""Counted for each thread. It bounds the time that the rule takes."""

Step = tuple[Site, ThreadBlock] | None
"""None is a barrier, or code that was skipped and may hold one."""
Users = dict[int, dict[int, tuple[int, Site]]]
"""By address and then by warp, one thread that used it and where."""


def _steps(function: DeviceFunction, sites: Sequence[Site], trips: Mapping[Loop, int]) -> Iterator[Step]:
    """In the order of execution. Of each loop, only the first few trips and the last are taken."""
    block, depth = ThreadBlock(function, Moment("first", iterations=trips)), len(trips)
    for loop, group in groupby(sites, lambda site: site.loops[depth] if site.loops[depth:] else None):
        inside = list(group)
        if loop is None:
            yield from (None if _is_barrier(site) else (site, block) for site in inside)
            continue
        counts = block.lanes(block(loop.trips))
        # Only the trips that every thread makes.
        count = 0 if None in counts else min(each or 0 for each in counts)
        for trip in range(min(count, _FIRST_TRIPS)):
            yield from _steps(function, inside, {**trips, loop: trip})
        if set(counts) != {count} or count > _FIRST_TRIPS + 1:
            yield from [None] if any(map(_is_barrier, inside)) else []
        if count > _FIRST_TRIPS and set(counts) == {count}:
            yield from _steps(function, inside, {**trips, loop: count - 1})


def _is_barrier(site: Site) -> bool:
    return not site.effects.isdisjoint(_BARRIERS)


def _is_plain_access(function: DeviceFunction, site: Site) -> bool:
    """Volatile memory is how threads signal to each other on purpose."""
    is_volatile = "volatile" in function.source.text(site.node, 200)
    return bool(site.arguments) and "conditional" not in site.effects and not is_volatile


def missing_barrier(function: DeviceFunction) -> Iterator[Finding]:
    arrays = {local.address: local.name for local in function.shared}
    sites = function.having("read", "store", *_BARRIERS) if arrays and (function.threads or 0) > WARP else []
    sites = [site for site in sites if _is_barrier(site) or _is_plain_access(function, site)]
    written: Users = {}
    read: Users = {}
    for step in islice(_steps(function, sites, {}), _MOST_ACCESSES // (function.threads or 1)):
        if step is None:
            written, read = {}, {}
            continue
        site, block = step
        own, opposite = (read, written) if "read" in site.effects else (written, read)
        lanes = zip(block.lanes(block.reach(site)), block.lanes(block(site.arguments[0])), strict=True)
        for thread, (reached, address) in enumerate(lanes):
            if not reached or not address or not (array := arrays.get(address - address % ARRAY_SPACING)):
                continue
            # A warp that wrote the place itself may be one of several that all write the same value.
            if (others := opposite.get(address)) and thread // WARP not in others:
                yield _race(function, array, (thread, site), next(iter(others.values())))
                return
            own.setdefault(address, {}).setdefault(thread // WARP, (thread, site))


def _race(
    function: DeviceFunction, array: str, later: tuple[int, Site], earlier: tuple[int, Site]
) -> Finding:
    is_read = "read" in later[1].effects
    does, did = ("reads", "wrote") if is_read else ("overwrites", "read")
    return Finding(
        rule="shared-memory-race",
        summary=f"{function.name} {does} shared memory that another thread {did}, with no barrier between",
        evidence=f"thread {later[0]} {does} {array} at {function.cite(later[1].node)}; "
        f"thread {earlier[0]} {did} that element at {function.cite(earlier[1].node)}",
        cause=RACE_CAUSE,
        advice=RACE_ADVICE,
        points_at="kernel",
    )
