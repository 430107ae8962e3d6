"""Hand-scheduled kernels. Each takes `bug`, and is correct when that is false."""

# TVMScript binds names for their effect on the IR, and its branches are part of the kernel.
# ruff: noqa: F841, SIM102, B007
import tvm
from tvm.backend.cuda.lang.pipeline import MBarrier, PipelineState, TCGen05Bar, TMABar
from tvm.script import tirx as T
from tvm.script.tirx import tile as Tx
from tvm.tirx.layout import S, TCol, TileLayout, TLane, tid_in_wg

MINOR = int(tvm.__version__.split(".")[1])
TMA = "tma" if MINOR == 25 else "tma_auto"
try:
    from tvm.backend.cuda.tile_primitive.tma_utils import mma_shared_layout
except ImportError:
    from tvm.backend.cuda.operator.tile_primitive.tma_utils import mma_shared_layout


class Ptx:
    """The instructions whose spelling changed in 0.27."""

    if MINOR >= 27:
        fence = staticmethod(lambda: T.ptx.fence.proxy.async_.shared__cta())
        commit = staticmethod(lambda: T.ptx.cp.async_.bulk.commit_group())
        wait = staticmethod(lambda: T.ptx.cp.async_.bulk.wait_group(0))
        elect = staticmethod(lambda: T.cuda.elect_sync())
        wait_ld = staticmethod(lambda: T.ptx.tcgen05.wait__ld.sync.aligned())
        alloc = staticmethod(
            lambda at: T.ptx.tcgen05.alloc.cta_group__1.sync.aligned.shared__cta.b32(at, T.uint32(128))
        )
        dealloc = staticmethod(
            lambda at: T.ptx.tcgen05.dealloc.cta_group__1.sync.aligned.b32(at, T.uint32(128))
        )
    else:
        fence = staticmethod(lambda: T.ptx.fence.proxy_async("shared::cta"))
        commit = staticmethod(lambda: T.ptx.cp_async.bulk.commit_group())
        wait = staticmethod(lambda: T.ptx.cp_async.bulk.wait_group(0))
        elect = staticmethod(lambda: T.ptx.elect_sync())
        wait_ld = staticmethod(lambda: T.ptx.tcgen05.wait.ld())
        alloc = staticmethod(lambda at: T.ptx.tcgen05.alloc(at, n_cols=128, cta_group=1))
        dealloc = staticmethod(lambda at: T.ptx.tcgen05.dealloc(at, n_cols=128, cta_group=1))


def pick(condition, yes, no):
    """Chooses while the kernel is parsed; a conditional expression would become part of it."""
    return yes if condition else no


def transpose(bug):
    @T.prim_func
    def k(A: T.Buffer((16, 16), "float32"), B: T.Buffer((16, 16), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([256])
        s = T.alloc_shared((16, 16), "float32")
        s[t // 16, t % 16] = A[t // 16, t % 16]
        if not bug:
            T.cuda.cta_sync()
        B[t // 16, t % 16] = s[t % 16, t // 16]

    return k


def barrier_in_role(bug):
    @T.prim_func
    def k(A: T.Buffer((384,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        wg = T.warpgroup_id([3])
        t = T.thread_id_in_wg([128])
        s = T.alloc_shared((384,), "float32")
        if wg < 2:
            s[wg * 128 + t] = A[t]
            if bug:
                T.cuda.cta_sync()
            else:
                T.cuda.warpgroup_sync(wg + 1)
            A[wg * 128 + t] = s[wg * 128 + 127 - t]

    return k


def barrier_in_tail(bug):
    """The twin's condition is the same for a whole block."""

    @T.prim_func
    def k(A: T.Buffer((1024,), "float32"), n: T.int32):
        T.device_entry()
        bx = T.cta_id([8])
        t = T.thread_id([128])
        s = T.alloc_shared((128,), "float32")
        if bx * 128 + t < pick(bug, 1000, 896):
            s[t] = A[bx * 128 + t]
            T.cuda.cta_sync()
            A[bx * 128 + t] = s[127 - t]
        if bx < n:
            T.cuda.cta_sync()
        if A[bx] > 0:
            T.cuda.cta_sync()

    return k


def barrier_in_uneven_loop(bug):
    @T.prim_func
    def k(A: T.Buffer((1024,), "float32")):
        T.device_entry()
        bx = T.cta_id([2])
        t = T.thread_id([128])
        s = T.alloc_shared((128,), "float32")
        for i in range(pick(bug, t // 32 + 1, bx + 1)):
            s[t] = A[i * 128 + t]
            T.cuda.cta_sync()

    return k


def barrier_in_one_role(bug):
    """In the twin both roles arrive, each from its own branch."""

    @T.prim_func
    def k(A: T.Buffer((256,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        wg = T.warpgroup_id([2])
        t = T.thread_id_in_wg([128])
        s = T.alloc_shared((128,), "float32")
        if wg == 0:
            s[t] = A[t]
            T.cuda.cta_sync()
        else:
            if not bug:
                T.cuda.cta_sync()
            A[t] = s[127 - t]

    return k


def init_in_role(bug):
    """Thread 0 does the initialising, and it is in the first warpgroup."""

    @T.prim_func
    def k(B: T.Buffer((256,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        wg = T.warpgroup_id([2])
        t = T.thread_id_in_wg([128])
        pool = T.SMEMPool()
        bar = MBarrier(pool, 2)
        pool.commit()
        if wg == pick(bug, 1, 0):
            bar.init(256)
        T.cuda.cta_sync()
        bar.arrive(0)
        bar.wait(0, 0)
        B[wg * 128 + t] = T.float32(1)

    return k


def tma_store(fence=True, commit=True, wait=True, dispatch=TMA):
    @T.prim_func
    def k(a: T.handle, b: T.handle):
        A = T.match_buffer(a, (8, 32), "float32", layout=TileLayout(S[8, 32]))
        B = T.match_buffer(b, (8, 32), "float32", layout=TileLayout(S[8, 32]))
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([256])
        s = T.alloc_buffer((8, 32), "float32", scope="shared", align=128, layout=TileLayout(S[8, 32]))
        s[t // 32, t % 32] = A[t // 32, t % 32] * T.float32(2)
        if fence:
            Ptx.fence()
        T.cuda.cta_sync()
        if t == 0:
            Tx.copy_async(B[0:8, 0:32], s[0:8, 0:32], dispatch=dispatch)
            if commit:
                Ptx.commit()
            if wait:
                Ptx.wait()

    return k


def tma_round_trip(bug):
    """What TMA loaded it may store again with no fence, unless threads changed it in between."""

    @T.prim_func
    def k(a: T.handle, b: T.handle):
        A = T.match_buffer(a, (8, 32), "float32", layout=TileLayout(S[8, 32]))
        B = T.match_buffer(b, (8, 32), "float32", layout=TileLayout(S[8, 32]))
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([256])
        pool = T.SMEMPool()
        bar = TMABar(pool, 1)
        s = pool.alloc((8, 32), "float32", align=128, layout=TileLayout(S[8, 32]))
        pool.commit()
        bar.init(1)
        Ptx.fence()
        T.cuda.cta_sync()
        if t == 0:
            Tx.copy_async(s[0:8, 0:32], A[0:8, 0:32], dispatch=TMA, mbar=bar.ptr_to([0]))
            bar.arrive(0, 1024)
        bar.wait(0, 0)
        if bug:
            s[t // 32, t % 32] = s[t // 32, t % 32] * T.float32(2)
        T.cuda.cta_sync()
        if t == 0:
            Tx.copy_async(B[0:8, 0:32], s[0:8, 0:32], dispatch=TMA)
            Ptx.commit()
            Ptx.wait()

    return k


def tma_unreached(bug):
    """No thread satisfies the guard, so the compiler drops the copy."""

    @T.prim_func
    def k(a: T.handle, b: T.handle):
        A = T.match_buffer(a, (8, 32), "float32", layout=TileLayout(S[8, 32]))
        B = T.match_buffer(b, (8, 32), "float32", layout=TileLayout(S[8, 32]))
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([256])
        s = T.alloc_buffer((8, 32), "float32", scope="shared", align=128, layout=TileLayout(S[8, 32]))
        s[t // 32, t % 32] = A[t // 32, t % 32]
        Ptx.fence()
        T.cuda.cta_sync()
        if bx * 2 + 1 == pick(bug, 2, 1):
            if t == 0:
                Tx.copy_async(B[0:8, 0:32], s[0:8, 0:32], dispatch=TMA)
                Ptx.commit()
                Ptx.wait()

    return k


def ring(bug):
    """Two stages. Going round once needs no flip; going round twice does."""

    @T.prim_func
    def k(B: T.Buffer((128,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([128])
        pool = T.SMEMPool()
        bar = MBarrier(pool, 2)
        pool.commit()
        bar.init(128)
        T.cuda.cta_sync()
        for i in range(pick(bug, 4, 2)):
            bar.arrive(i % 2)
            bar.wait(i % 2, 0)
            B[t] = B[t] + T.float32(1)

    return k


def gemm(flip=True, issuer="thread", sync=True, wait_mma=True, wait_ld=True):
    """A Blackwell product over four chunks of K."""
    tile = mma_shared_layout("float16", 3, (128, 64))
    issues = {
        "thread": lambda t: t == 0,
        "elected": lambda t: Ptx.elect(),
        "warp": lambda t: True,
        "nobody": lambda t: t < 0,
    }[issuer]

    @T.prim_func
    def k(a: T.handle, b: T.handle, c: T.handle):
        A = T.match_buffer(a, (128, 256), "float16")
        B = T.match_buffer(b, (128, 256), "float16")
        C = T.match_buffer(c, (128, 128), "float32")
        T.device_entry()
        bx = T.cta_id([1])
        wg = T.warpgroup_id([1])
        warp = T.warp_id([4])
        t = T.thread_id_in_wg([128])
        pool = T.SMEMPool()
        address = T.alloc_shared((1,), "uint32")
        loaded = TMABar(pool, 1)
        multiplied = TCGen05Bar(pool, 1)
        As = pool.alloc((128, 64), "float16", align=1024, layout=tile)
        Bs = pool.alloc((128, 64), "float16", align=1024, layout=tile)
        pool.commit()
        loaded.init(1)
        multiplied.init(1)
        if warp == 0:
            Ptx.alloc(T.address_of(address))
        Ptx.fence()
        T.cuda.cta_sync()
        acc = T.decl_buffer(
            (128, 128),
            "float32",
            scope="tmem",
            allocated_addr=0,
            layout=TileLayout(S[(128, 128) : (1 @ TLane, 1 @ TCol)]),
        )
        phase = T.alloc_local((1,), "int32")
        phase[0] = 0
        for i in range(4):
            if t == 0:
                Tx.copy_async(As[:, :], A[:, i * 64 : i * 64 + 64], dispatch=TMA, mbar=loaded.ptr_to([0]))
                Tx.copy_async(Bs[:, :], B[:, i * 64 : i * 64 + 64], dispatch=TMA, mbar=loaded.ptr_to([0]))
                loaded.arrive(0, 32768)
            loaded.wait(0, i % 2)
            if warp == 0:
                if issues(t):
                    Tx.gemm_async(acc[:, :], As[:, :], Bs[:, :], accum=i > 0, dispatch="tcgen05")
                    multiplied.arrive(0)
            if wait_mma:
                multiplied.wait(0, phase[0])
            if flip:
                phase[0] = phase[0] ^ 1
        row = T.alloc_local((128,), "float32")
        rows = row.view(128, 128, layout=TileLayout(S[(128, 128) : (1 @ tid_in_wg, 1)]))
        Tx.wg.copy_async(rows[:, :], acc[:, :])
        if wait_ld:
            Ptx.wait_ld()
        for j in range(128):
            C[t, j] = row[j]
        if sync:
            T.cuda.cta_sync()
        if warp == 0:
            Ptx.dealloc(address[0])

    return k


def specialised(flip=True, fence=True, drain=True):
    """A persistent product with a loading warp, an MMA warp and a warpgroup that stores each result."""
    stages, chunks, tiles = 3, 8, 5
    ring_layout = mma_shared_layout("float16", 3, (stages, 128, 64))

    @T.prim_func
    def k(a: T.handle, c: T.handle):
        A = T.match_buffer(a, (128 * tiles, 64 * chunks), "float16")
        C = T.match_buffer(c, (128 * tiles, 32), "float32", layout=TileLayout(S[128 * tiles, 32]))
        T.device_entry()
        bx = T.cta_id([1])
        wg = T.warpgroup_id([2])
        warp = T.warp_id_in_wg([4])
        t = T.thread_id_in_wg([128])
        address = T.alloc_shared((1,), "uint32")
        pool = T.SMEMPool()
        full = TMABar(pool, stages)
        empty = TCGen05Bar(pool, stages)
        ready = TCGen05Bar(pool, 1)
        drained = MBarrier(pool, 1)
        As = pool.alloc((stages, 128, 64), "float16", align=1024, layout=ring_layout)
        Cs = pool.alloc((128, 32), "float32", align=1024, layout=TileLayout(S[128, 32]))
        pool.commit()
        full.init(1)
        empty.init(1)
        ready.init(1)
        drained.init(128)
        if wg == 0 and warp == 0:
            Ptx.alloc(T.address_of(address))
        Ptx.fence()
        T.cuda.cta_sync()
        layout = T.meta_var(TileLayout(S[(128, 128) : (1 @ TLane, 1 @ TCol)]))
        acc = T.decl_buffer((128, 128), "float32", scope="tmem", allocated_addr=0, layout=layout)
        if wg == 1 and warp == 3:
            if Ptx.elect():
                loading = PipelineState(stages, 1)
                for tile in range(tiles):
                    for i in range(chunks):
                        empty.wait(loading.stage, loading.phase)
                        Tx.copy_async(
                            As[loading.stage, :, :],
                            A[tile * 128 : tile * 128 + 128, i * 64 : i * 64 + 64],
                            dispatch=TMA,
                            mbar=full.ptr_to([loading.stage]),
                        )
                        full.arrive(loading.stage, 16384)
                        loading.advance()
        elif wg == 1 and warp == 0:
            if Ptx.elect():
                using = PipelineState(stages, 0)
                for tile in range(tiles):
                    drained.wait(0, (tile + 1) % 2)
                    for i in range(chunks):
                        full.wait(using.stage, using.phase)
                        Tx.gemm_async(acc[:, :], As[using.stage, :, :], As[using.stage, :, :], accum=i > 0)
                        empty.arrive(using.stage)
                        if flip:
                            using.advance()
                        else:
                            using.stage = (using.stage + 1) % stages
                    ready.arrive(0)
        elif wg == 0:
            row = T.alloc_local((32,), "float32")
            rows = row.view(128, 32, layout=TileLayout(S[(128, 32) : (1 @ tid_in_wg, 1)]))
            done = T.alloc_local((1,), "int32")
            done[0] = 0
            while done[0] < tiles:
                ready.wait(0, done[0] % 2)
                Tx.wg.copy_async(rows[:, :], acc[:, 0:32])
                Ptx.wait_ld()
                drained.arrive(0)
                for j in range(32):
                    Cs[t, j] = row[j]
                if fence:
                    Ptx.fence()
                T.cuda.warpgroup_sync(10)
                if t == 0:
                    Tx.copy_async(C[done[0] * 128 : done[0] * 128 + 128, :], Cs[:, :], dispatch=TMA)
                    Ptx.commit()
                    Ptx.wait()
                T.cuda.warpgroup_sync(10)
                done[0] = done[0] + 1
        if drain:
            T.cuda.cta_sync()
        if wg == 1 and warp == 0:
            Ptx.dealloc(address[0])

    return k


def resident_operand(bug):
    """Waiting again for a phase that is over is harmless, as long as the barrier is not reused."""

    @T.prim_func
    def k(B: T.Buffer((128,), "float32"), n: T.int32):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([128])
        pool = T.SMEMPool()
        once = MBarrier(pool, 1)
        twice = MBarrier(pool, 1)
        pool.commit()
        once.init(128)
        twice.init(128)
        T.cuda.cta_sync()
        once.arrive(0)
        for i in range(n):
            once.wait(0, 0)
            twice.arrive(0)
            twice.wait(0, 0)
            twice.arrive(0)
            twice.wait(0, pick(bug, 0, 1))

    return k


def barrier_in_row(bug):
    """The block is 32 by 4, so every thread has an x below 32."""

    @T.prim_func
    def k(A: T.Buffer((4, 32), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        x, y = T.thread_id([32, 4])
        if pick(bug, y < 3, (x ^ y) < 32):
            A[y, x] = T.float32(1)
            T.cuda.cta_sync()

    return k


def barrier_on_data(bug):
    @T.prim_func
    def k(A: T.Buffer((128,), "float32")):
        T.device_entry()
        bx = T.cta_id([2])
        t = T.thread_id([128])
        if A[pick(bug, t, bx)] > 0:
            T.cuda.cta_sync()

    return k


def returns_early():
    @T.prim_func
    def k(A: T.Buffer((4, 20), "float32")):
        T.device_entry()
        row = T.cta_id([4])
        t = T.thread_id([32])
        if t >= 20:
            T.thread_return()
        A[row, t] = T.float32(0)

    return k


def gather(guarded):
    @T.prim_func
    def k(table: T.handle, At: T.Buffer((64,), "int32"), Out: T.Buffer((64,), "float32")):
        n = T.int32()
        Table = T.match_buffer(table, (n,), "float32")
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([64])
        at = At[t]
        if pick(guarded, T.And(at >= 0, at < n), True):
            Out[t] = Table[at]

    return k


def row_sum(columns, guarded):
    @T.prim_func
    def k(A: T.Buffer((4, columns), "float32"), B: T.Buffer((4, 32), "float32")):
        T.device_entry()
        row = T.cta_id([4])
        t = T.thread_id([32])
        for i in range((columns + 31) // 32):
            if pick(guarded, i * 32 + t < columns, True):
                B[row, t] = B[row, t] + A[row, i * 32 + t]

    return k


def scatter(guard=lambda t, V: True):
    @T.prim_func
    def k(V: T.Buffer((64,), "int32"), At: T.Buffer((64,), "int32"), Out: T.Buffer((100,), "int32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([64])
        if guard(t, V):
            Out[At[t]] = V[t]

    return k


def staged_copy(floats, threads=128):
    @T.prim_func
    def k(A: T.Buffer((floats,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([threads])
        s = T.alloc_shared((floats,), "float32")
        for i in range(floats // threads):
            s[i * threads + t] = A[i * threads + t]
        T.cuda.cta_sync()
        for i in range(floats // threads):
            A[i * threads + t] = s[floats - 1 - i * threads - t]

    return k


def pooled_copy(floats):
    @T.prim_func
    def k(A: T.Buffer((128,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([128])
        pool = T.SMEMPool()
        s = pool.alloc((floats,), "float32")
        pool.commit()
        s[t] = A[t]
        T.cuda.cta_sync()
        A[t] = s[127 - t]

    return k


def registers(count):
    """With 1,024 threads a block, each thread has 64 registers."""

    @T.prim_func
    def k(A: T.Buffer((count, 1024), "float32"), n: T.int32):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([1024])
        kept = T.alloc_local((count,), "float32")
        for j in T.unroll(count):
            kept[j] = A[j, t]
        for i in range(n):
            for j in T.unroll(count):
                kept[j] = kept[j] * kept[(j + 1) % count] + T.float32(1)
        for j in T.unroll(count):
            A[j, t] = kept[j]

    return k


def tensor_memory_indexed():
    @T.prim_func
    def k(A: T.Buffer((128,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([128])
        layout = T.meta_var(TileLayout(S[(128, 32) : (1 @ TLane, 1 @ TCol)]))
        acc = T.decl_buffer((128, 32), "float32", scope="tmem", allocated_addr=0, layout=layout)
        A[t] = acc[t, 0]

    return k


def tma_into_registers():
    @T.prim_func
    def k(A: T.Buffer((32,), "float32")):
        T.device_entry()
        bx = T.cta_id([1])
        t = T.thread_id([32])
        mine = T.alloc_local((32,), "float32")
        if t == 0:
            Tx.copy_async(mine[:], A[:], dispatch=TMA)

    return k


def misspelt():
    @T.prim_func
    def k(A: T.Buffer((32,), "float32")):
        with T.block("copy"):
            A[0] = A[1]

    return k


def misspelt_instruction():
    @T.prim_func
    def k(A: T.Buffer((32,), "float32")):
        T.ptx.fence.no_such_fence()

    return k


BUILDERS = {
    "misspelt_instruction": misspelt_instruction,
    "tma_store_ok": tma_store,
    "tma_store_no_fence": lambda: tma_store(fence=False),
    "tma_store_no_commit": lambda: tma_store(commit=False),
    "tma_store_no_wait": lambda: tma_store(wait=False),
    "gemm_ok": gemm,
    "gemm_elected_ok": lambda: gemm(issuer="elected"),
    "gemm_no_flip": lambda: gemm(flip=False),
    "gemm_every_lane": lambda: gemm(issuer="warp"),
    "gemm_unreached": lambda: gemm(issuer="nobody"),
    "gemm_no_sync": lambda: gemm(sync=False),
    "gemm_no_mma_wait": lambda: gemm(wait_mma=False),
    "gemm_no_load_wait": lambda: gemm(wait_ld=False),
    "row_sum_ragged": lambda: row_sum(100, guarded=False),
    "row_sum_guarded_ok": lambda: row_sum(100, guarded=True),
    "row_sum_even_ok": lambda: row_sum(96, guarded=False),
    "specialised_ok": specialised,
    "specialised_no_flip": lambda: specialised(flip=False),
    "specialised_no_fence": lambda: specialised(fence=False),
    "specialised_no_sync": lambda: specialised(drain=False),
    "returns_early_ok": returns_early,
    "gather_ok": lambda: gather(guarded=False),
    "gather_guarded_ok": lambda: gather(guarded=True),
    "scatter_ok": scatter,
    "scatter_with_tail_ok": lambda: scatter(lambda t, V: t < 50),
    "scatter_masked_ok": lambda: scatter(lambda t, V: V[t] != 0),
    "shared_48k_ok": lambda: staged_copy(12288),
    "shared_64k_ok": lambda: staged_copy(16384),
    "pool_200k_ok": lambda: pooled_copy(51200),
    "pool_256k": lambda: pooled_copy(65536),
    "threads_1024_ok": lambda: staged_copy(2048, 1024),
    "threads_2048": lambda: staged_copy(2048, 2048),
    "registers_few_ok": lambda: registers(8),
    "registers_many_ok": lambda: registers(100),
    "unknown_dispatch": lambda: tma_store(dispatch="tma_auto" if MINOR == 25 else "tma"),
    "tensor_memory_indexed": tensor_memory_indexed,
    "tma_into_registers": tma_into_registers,
    "misspelt": misspelt,
}
for pair in (
    transpose,
    barrier_in_role,
    barrier_in_tail,
    barrier_in_uneven_loop,
    barrier_in_one_role,
    init_in_role,
    tma_round_trip,
    tma_unreached,
    ring,
    resident_operand,
    barrier_in_row,
    barrier_on_data,
):
    BUILDERS[f"{pair.__name__}_ok"] = lambda pair=pair: pair(False)
    BUILDERS[f"{pair.__name__}_bug"] = lambda pair=pair: pair(True)
