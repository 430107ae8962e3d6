"""Barriers that some threads never reach, and mbarriers that are not set up or not advanced."""

from collections.abc import Iterator
from itertools import islice, product

from reprokit.bundle.model import Finding
from reprokit.diagnose.cuda.model import DeviceFunction, Local, Loop, Site
from reprokit.diagnose.cuda.threads import START, Moment, ThreadBlock
from reprokit.diagnose.expressions import Value, combine, parts_of

_MOMENTS = (
    START,
    Moment("first", "last"),
    Moment("last", "first"),
    Moment("last", "last"),
    Moment("first", "first", inputs=37),
    Moment("first", "first", inputs=1),
)
_MOST_ITERATIONS = 64
_LARGE_INPUT = 1 << 14


def divergent_barrier(function: DeviceFunction) -> Iterator[Finding]:
    barriers = [site for site in function.having("block-barrier") if site.guards or site.loops]
    for moment in _MOMENTS if barriers else ():
        block = ThreadBlock(function, moment)
        if found := _uneven_barrier(block, barriers):
            yield _divergence(block, *found)
            return


def _arrivals(block: ThreadBlock, site: Site) -> list[int | None]:
    """How often each thread comes to a barrier, taking what is unknown for all threads alike to be once."""
    count: Value = 1
    factors = [combine("!=", block(guard.condition), 0) for guard in site.guards]
    for factor in factors + [block(loop.trips) for loop in site.loops]:
        count = count if factor is None else combine("*", count, factor)
    return block.lanes(count)


def _uneven_barrier(block: ThreadBlock, barriers: list[Site]) -> tuple[Site, list[int | None]] | None:
    uneven = {}
    for site in barriers:
        # The hardware does not wait for a thread that has returned.
        gone = [block.lanes(block(condition)) for condition in site.exits]
        if any(None in lanes for lanes in gone):
            return None
        counts = _arrivals(block, site)
        staying = {count for rank, count in enumerate(counts) if not any(lanes[rank] for lanes in gone)}
        if None in staying:
            return None
        if len(staying) > 1:
            uneven[site] = counts
    # Roles may each arrive from a branch of their own, as long as all arrive equally often.
    totals = {sum(count or 0 for count in counts) for counts in zip(*uneven.values(), strict=True)}
    exact = all(block(loop.trips) is not None for site in uneven for loop in site.loops)
    return next(iter(uneven.items())) if len(totals) > 1 and (exact or 0 in totals) else None


def _divergence(block: ThreadBlock, site: Site, counts: list[int | None]) -> Finding:
    function = block.function
    if guards := block.splitting(site):
        reason = f"{sum(map(bool, counts))} of {block.size} threads get past {function.cite_guard(guards[0])}"
    else:
        loop = next(loop for loop in site.loops if isinstance(block(loop.trips), list))
        reason = f"threads make different numbers of trips through {function.cite(loop.node)}"
    when = "" if block.moment.inputs is None else "for some inputs, "
    return Finding(
        rule="divergent-barrier",
        summary=f"Only some threads reach a block-wide barrier in {function.name}",
        evidence=f"{function.cite(site.node)}; {when}{reason}",
        cause="The barrier waits for every thread of the block, so the kernel can hang, or pair this barrier "
        "with a later one and read data too early.",
        advice="Move the barrier out of the branch, or use one for just the threads inside it, such as "
        "T.cuda.warpgroup_sync.",
        points_at="kernel",
    )


def _addresses(function: DeviceFunction, site: Site) -> set[int] | None:
    """Every barrier that an initialisation touches, or None when that is not known."""
    trips = [ThreadBlock(function, Moment())(loop.trips) for loop in site.loops]
    if not all(isinstance(count, int) for count in trips):
        return None
    ranges = [range(min(count, _MOST_ITERATIONS + 1)) for count in trips if isinstance(count, int)]
    points = list(islice(product(*ranges), _MOST_ITERATIONS + 1))
    found: set[int | None] = set()
    for point in points:
        block = ThreadBlock(function, Moment(iterations=dict(zip(site.loops, point, strict=True))))
        found.update(block.lanes(block(site.arguments[0]) if site.arguments else None))
    return None if None in found or len(points) > _MOST_ITERATIONS else {each for each in found if each}


def _initialised(function: DeviceFunction) -> set[int] | None:
    block = ThreadBlock(function, Moment())
    found = [_addresses(function, site) for site in function.having("init") if block.candidates(site)]
    return None if None in found else {address for each in found for address in each or ()}


def uninitialised_mbarrier(function: DeviceFunction) -> Iterator[Finding]:
    uses = function.having("wait")
    ready = _initialised(function) if uses and not function.having("unknown") else None
    if ready is None:
        return
    certain, start = ThreadBlock(function, Moment()), ThreadBlock(function, START)
    for use in uses:
        address = start(use.arguments[0]) if use.arguments else None
        missing = not ready or (isinstance(address, int) and start.shared_addresses([address]) - ready)
        if not missing or not start.candidates(use):
            continue
        dead = next((site for site in function.having("init") if not certain.candidates(site)), None)
        if dead and dead.guards:
            conditions = " and ".join(function.cite_guard(guard) for guard in dead.guards[-3:])
            evidence = f"no thread gets past {conditions}, to reach {function.cite(dead.node)}"
        else:
            evidence = f"{function.cite(use.node)}; the generated code never initialises this mbarrier"
        yield Finding(
            rule="mbarrier-not-initialised",
            summary=f"No thread initialises an mbarrier that {function.name} waits on",
            evidence=evidence,
            cause="One chosen thread initialises an mbarrier. If that code is in a branch which the thread never "
            "enters, the mbarrier is never set up, and a wait on it hangs, faults or returns at once.",
            advice="Initialise it at the top of the kernel, outside any branch on the warp or warpgroup.",
            points_at="kernel",
        )
        return


def _is_constant_in(site: Site, loop: Loop) -> bool:
    """Whether the parity that a wait asks for is the same on every trip."""
    for part in parts_of(site.arguments[1]):
        if part is None or (isinstance(part, Local) and loop in part.changed_in):
            return False
    return True


def _revisited(function: DeviceFunction, site: Site, loop: Loop) -> set[int]:
    """The shared addresses that a site comes back to on a later trip of the loop."""
    start = ThreadBlock(function, Moment("first", "first", inputs=_LARGE_INPUT))
    trips, visits = start(loop.trips), start(loop.trips)
    for inner in site.loops[site.loops.index(loop) + 1 :]:
        visits = combine("*", visits, start(inner.trips))
    moving = any(
        isinstance(part, Local) and loop in part.changed_in and len(part.definitions) > 1
        for argument in site.arguments[:1]
        for part in parts_of(argument)
    )
    # When the kernel steps a stage counter itself, a barrier surely repeats only if visits outnumber barriers.
    if moving and not (isinstance(visits, int) and 0 < len(_initialised(function) or ()) < visits):
        return set()
    seen: set[int] = set()
    for trip in range(min(trips if isinstance(trips, int) else _MOST_ITERATIONS, _MOST_ITERATIONS)):
        block = ThreadBlock(function, Moment("first", "first", {loop: trip}, _LARGE_INPUT, at_start=True))
        # A condition on something that changes, such as "first trip only", cannot be followed.
        reached = ThreadBlock(function, Moment("first", "first", {loop: trip}, _LARGE_INPUT)).reach(site)
        addresses = block.shared_addresses(site.arguments) if 1 in block.lanes(reached) else set()
        if addresses & seen:
            return addresses & seen
        seen |= addresses
    return set()


def _stuck_in(function: DeviceFunction, wait: Site, loop: Loop) -> bool:
    if not _is_constant_in(wait, loop) or any(loop in site.loops for site in function.having("init")):
        return False
    if not (barriers := _revisited(function, wait, loop)):
        return False
    start = ThreadBlock(function, Moment("first", "first", at_start=True))
    for other in function.having("parity"):
        addresses = start.shared_addresses(other.arguments[:1])
        if other is not wait and loop in other.loops and (addresses & barriers or not addresses):
            same_parity = len(other.arguments) > 1 and start(other.arguments[1]) == start(wait.arguments[1])
            if not (same_parity and _is_constant_in(other, loop)):
                return False
    # Waiting again for a phase is harmless unless the barrier goes on to further phases.
    for signal in function.having("signal"):
        apart = not set(signal.loops) & set(wait.loops) and _is_constant_in(wait, wait.loops[0])
        loops = [loop] if loop in signal.loops else signal.loops if apart else ()
        if any(_revisited(function, signal, each) & barriers for each in loops):
            return True
    return False


def phase_never_flips(function: DeviceFunction) -> Iterator[Finding]:
    for wait in function.having("parity"):
        # A wait that does not block is polled by its innermost loop.
        loops = wait.loops if "repeats" in wait.effects else wait.loops[:-1]
        loop = next(
            (each for each in loops if len(wait.arguments) > 1 and _stuck_in(function, wait, each)), None
        )
        if loop:
            yield Finding(
                rule="phase-never-flips",
                summary=f"A loop in {function.name} waits for the same mbarrier phase every time",
                evidence=f"{function.cite(wait.node)}; its phase is fixed in {function.cite(loop.node)}",
                cause="An mbarrier's phase alternates each time it completes. From its second use this wait "
                "returns before the work is done, or never, so results go wrong after the first chunk.",
                advice="Flip the phase each time the barrier is reused: `phase ^= 1`.",
                points_at="kernel",
            )
            return
