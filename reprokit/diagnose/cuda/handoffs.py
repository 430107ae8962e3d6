"""Handing data between threads and the asynchronous engines: TMA, tensor cores and tensor memory."""

from collections import Counter
from collections.abc import Iterator

from reprokit.bundle.model import Finding
from reprokit.diagnose.cuda.model import ARRAY_SPACING, DeviceFunction, Site
from reprokit.diagnose.cuda.syntax import Effect
from reprokit.diagnose.cuda.threads import START, WARP, Moment, ThreadBlock


def _between(function: DeviceFunction, first: Site, second: Site, *effects: Effect) -> list[Site]:
    return [site for site in function.having(*effects) if first.position < site.position < second.position]


def _follows(function: DeviceFunction, site: Site, effect: Effect) -> bool:
    """Later in the text, or on the next trip of a loop that holds both."""
    return any(
        other.position >= site.position or set(other.loops) & set(site.loops)
        for other in function.having(effect)
    )


def _writers(function: DeviceFunction, store: Site, block: ThreadBlock) -> Iterator[Site]:
    """The places where threads write to what a TMA store reads."""
    sources = block.shared_addresses(store.arguments)
    static = {local.address for local in function.shared if local.name in function.static_shared_bytes}
    arrays = {address - address % ARRAY_SPACING for address in sources} & static
    for site in function.having("store"):
        written = block.shared_addresses(site.arguments)
        # A pool holds many buffers of unknown size, so there the very address must match.
        if written & sources or any(address - address % ARRAY_SPACING in arrays for address in written):
            yield site


def tma_store_without_fence(function: DeviceFunction) -> Iterator[Finding]:
    block = ThreadBlock(function, Moment("first", "first", at_start=True))
    for store in function.having("tma-store"):
        for write in _writers(function, store, block):
            if write.position < store.position:
                unfenced = not _between(function, write, store, "proxy-fence")
            else:
                concurrent = set(write.loops) & set(store.loops) or _exclusive(block, write, store)
                unfenced = bool(concurrent) and not _follows(function, write, "proxy-fence")
                unfenced &= not any(set(f.guards) & set(store.guards) for f in function.having("proxy-fence"))
            if unfenced:
                yield Finding(
                    rule="tma-store-without-fence",
                    summary=f"A TMA store in {function.name} has no proxy fence before it",
                    evidence=f"{function.cite(store.node)}; "
                    f"reads what threads wrote at {function.cite(write.node)}",
                    cause="TMA reads shared memory by another path than threads write it, and a barrier does "
                    "not order the two, so it can store stale data.",
                    advice="After the writes and before the barrier, have the writing threads issue "
                    "fence.proxy.async.shared::cta.",
                    points_at="kernel",
                )
                return


def _exclusive(block: ThreadBlock, first: Site, second: Site) -> bool:
    return not block.candidates(first) & block.candidates(second)


def tma_store_not_awaited(function: DeviceFunction) -> Iterator[Finding]:
    stores = [site for site in function.having("tma-store") if "bulk-group" in site.effects]
    steps: tuple[tuple[Effect, str, str], ...] = (
        ("bulk-commit", "commit", "A wait covers only committed stores, so nothing waits for this one"),
        ("bulk-wait", "wait", "The store runs in the background"),
    )
    for effect, step, cause in steps:
        if store := next((site for site in stores if not _follows(function, site, effect)), None):
            yield Finding(
                rule=f"tma-store-without-{step}",
                summary=f"A TMA store in {function.name} has no {step} after it",
                evidence=f"{function.cite(store.node)}; no cp.async.bulk.{step}_group follows",
                cause=f"{cause}, and its shared memory can be reused or released before it has been read.",
                advice="In the issuing thread, follow the store with commit_group and then wait_group.",
                points_at="kernel",
            )
            return


def tensor_memory_freed_early(function: DeviceFunction) -> Iterator[Finding]:
    block = ThreadBlock(function, Moment())
    for free in function.having("tmem-free"):
        freeing = block.candidates(free)
        warps = {rank // WARP for rank in freeing}
        for use in reversed(function.having("tmem-load", "tmem-store")):
            others = {rank // WARP for rank in block.candidates(use)} - warps
            if use.position > free.position or not others or not freeing:
                continue
            barriers = _between(function, use, free, "block-barrier", "other-barrier", "wait")
            if not any(block.candidates(barrier) & freeing for barrier in barriers):
                yield Finding(
                    rule="tmem-freed-without-barrier",
                    summary=f"{function.name} frees tensor memory with no barrier before it",
                    evidence=f"{function.cite(free.node)}; other warps use it at {function.cite(use.node)}",
                    cause="The freeing warp can get there while the others still use tensor memory, which "
                    "corrupts the end of the result.",
                    advice="Put T.cuda.cta_sync() between the last use and the dealloc.",
                    points_at="kernel",
                )
                return


def mma_from_every_lane(function: DeviceFunction) -> Iterator[Finding]:
    """Only for tcgen05: wmma, mma.sync and wgmma are meant to be issued by whole warps."""
    block = ThreadBlock(function, START)
    for site in function.having("mma"):
        if site.effects & {"conditional", "elect"}:
            continue
        lanes = block.lanes(block.reach(site))
        in_warp = Counter(rank // WARP for rank, reached in enumerate(lanes) if reached)
        if max(in_warp.values(), default=0) > 1:
            yield Finding(
                rule="mma-from-every-lane",
                summary=f"Many threads issue the same MMA in {function.name}",
                evidence=f"{function.cite(site.node)}; {in_warp.total()} of {block.size} threads reach it",
                cause="A tcgen05 MMA is started by one thread. Each further thread starts it again, so the "
                "product is accumulated several times.",
                advice="Issue the MMA and its commit from one thread, such as under elect_sync.",
                points_at="kernel",
            )
            return


def _unawaited(function: DeviceFunction) -> Iterator[tuple[Site, str]]:
    products = function.having("mma")
    for load in function.having("tmem-load"):
        earlier = [site for site in products if site.position < load.position]
        waits = [site for site in function.having("wait") if earlier and site.position > earlier[0].position]
        if earlier and not any(site.position < load.position for site in waits):
            yield load, f"no mbarrier wait lies between it and {function.cite(earlier[-1].node)}"
        elif not _follows(function, load, "tmem-load-wait"):
            yield load, "no tcgen05.wait::ld follows"
    for site in function.having("wgmma"):
        if not _follows(function, site, "wgmma-wait"):
            yield site, "no wgmma.wait_group follows"


def accumulator_read_early(function: DeviceFunction) -> Iterator[Finding]:
    if found := next(_unawaited(function), None):
        yield Finding(
            rule="accumulator-read-without-wait",
            summary=f"{function.name} uses a tensor core result without waiting for it",
            evidence=f"{function.cite(found[0].node)}; {found[1]}",
            cause="The MMA and the load from tensor memory both run in the background, so the values that "
            "are read can be unfinished.",
            advice="Wait for the MMA before reading its accumulator, and for a tcgen05 load before using it.",
            points_at="kernel",
        )
