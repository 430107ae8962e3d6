"""The exact text that porting writes, for the newest wheel. One question to it serves every example."""

import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.local import LocalBackend
from reprokit.porting import ask_runtime
from reprokit.porting.rewriting import Sources
from reprokit.runtime.model import Runtime

T = "from tvm.script import tir as T\n"
TX = "from tvm.script import tirx as T\n"
CHANGED = {
    "alias kept": ("from tvm import tir\ntir.Var", "from tvm import tirx as tir\ntir.Var"),
    "module alias": ("import tvm as t\nt.nd.array", "import tvm as t\nt.runtime.tensor"),
    "assigned alias": ("import tvm\nn = tvm.nd\nn.array", "import tvm\nn = tvm.runtime\nn.tensor"),
    "dotted import": (
        "import tvm.contrib.nvcc\ntvm.contrib.nvcc.compile_cuda",
        "import tvm.support.nvcc\ntvm.support.nvcc.compile_cuda",
    ),
    "split module": (
        "from tvm import tir\ntir.Schedule",
        "from tvm import tirx as tir; from tvm import s_tir\ns_tir.Schedule",
    ),
    "name taken": (
        "from tvm import tir\ns_tir = 1\ntir.Schedule",
        "from tvm import tirx as tir; from tvm import s_tir as s_tir_\ns_tir = 1\ns_tir_.Schedule",
    ),
    "split import": (
        "from tvm import dlight as dl, te, meta_schedule  # why",
        "from tvm import te; from tvm.s_tir import dlight as dl; from tvm.s_tir import meta_schedule  # why",
    ),
    "split long import": (
        "from tvm import (\n    te,  # a\n    dlight,\n)",
        "from tvm import (\n    te,  # a\n    \n); from tvm.s_tir import dlight",
    ),
    "imported function": (
        "from tvm.runtime.ndarray import array\narray(1)",
        "from tvm.runtime import tensor as array\narray(1)",
    ),
    "star": ("from tvm.script.tir import *", "from tvm.script.tirx import *"),
    "other package": (
        "import tvm\ntvm.ffi.register_func",
        "import tvm; import tvm_ffi\ntvm_ffi.register_global_func",
    ),
    "broken chain": ("import tvm\n(tvm  # a\n .nd\n .array)", "import tvm\n(tvm  # a\n .runtime\n .tensor)"),
    "wide characters": ("import tvm\n'é漢', tvm.nd.array", "import tvm\n'é漢', tvm.runtime.tensor"),
    "form feed": ("import tvm\n\f\n'\u2028'; tvm.tir.Var", "import tvm\n\f\n'\u2028'; tvm.tirx.Var"),
    "f-string": ("import tvm\nf'tvm.nd {tvm.nd.array}'", "import tvm\nf'tvm.nd {tvm.runtime.tensor}'"),
    "error class": ("import tvm\nraise tvm.TVMError", "import tvm\nraise RuntimeError"),
    "layout is not the module": ("import tvm\ntvm.tir.layout('NC')", "import tvm\ntvm.s_tir.slayout('NC')"),
    "old function without blocks": (
        T + "@T.prim_func()\ndef f(): T.alloc_buffer(1)",
        TX + "@T.prim_func(s_tir=True)\ndef f(): T.sblock_alloc_buffer(1)",
    ),
    "blocks from before the flag": (
        TX + "@T.prim_func\ndef f(): T.sblock('a'), T.alloc_buffer(1)",
        TX + "@T.prim_func(s_tir=True)\ndef f(): T.sblock('a'), T.alloc_buffer(1)",
    ),
    "method of a parameter": (
        "import tvm\nlambda s: s.get_block('a')",
        "import tvm\nlambda s: s.get_sblock('a')",
    ),
    "target through a function": (
        "import tvm\ndef f(t): tvm.compile(1, t)\nf('llvm -mattr=+a,+b -fast-math')",
        "import tvm\ndef f(t): tvm.compile(1, t)\n"
        """f('{"kind": "llvm", "mattr": ["+a", "+b"], "fast-math": true}')""",
    ),
    "device of a target": (
        "import tvm\ntvm.device('llvm', 0)",
        "import tvm\ntvm.device_from_target('llvm', 0)",
    ),
    "ptx argument": (
        TX + "T.ptx.fence.proxy_async('shared::cta'), T.ptx.cp_async.bulk.wait_group(0)",
        TX + "T.ptx.fence.proxy.async_.shared__cta(), T.ptx.cp.async_.bulk.wait_group(0)",
    ),
    "fallback import": (
        "try:\n    from tvm import s_tir as S\nexcept ImportError:\n    from tvm import tir as S\nS.Schedule",
        "try:\n    from tvm import s_tir as S\nexcept ImportError:\n    from tvm import tirx as S\nS.Schedule",
    ),
    "cuda shorthand": (
        "import tvm\ntvm.target.cuda(arch='sm_80')",
        "import tvm\ntvm.target.Target({'kind': 'cuda', 'arch': 'sm_80'})",
    ),
    "pass options": (
        "import tvm\ntvm.transform.PassContext(config={'tir.LoopPartition': {}}, disabled_pass=['tir.Simplify'])",
        "import tvm\ntvm.transform.PassContext(config={'s_tir.LoopPartition': {}},"
        " disabled_pass=['tirx.StmtSimplify'])",
    ),
    "bindings": (
        T + "@T.prim_func\ndef f(A):\n  a: T.int32 = 1\n  b = A[a] + 1\n  n = T.int32()\n  c = A[0:2]",
        TX + "@T.prim_func(s_tir=True)\ndef f(A):\n  a: T.let[T.int32] = 1\n  b: T.let = A[a] + 1\n"
        "  n = T.int32()\n  c = A[0:2]",
    ),
    "TVMScript in a string": (
        "import tvm\nS = '''\n  @T.prim_func\n  def f(): T.block('a')'''",
        "import tvm\nS = '''\n  @T.prim_func(s_tir=True)\n  def f(): T.sblock('a')'''",
    ),
    "Python in joined strings": (
        r"""run("import os\nimport tvm\n"  "x = {}; tvm.nd.array(\"a\")\n")""",
        r"""run("import os\nimport tvm\n"  "x = {}; tvm.runtime.tensor(\"a\")\n")""",
    ),
    "Python in an f-string": (
        'S = f"""import tvm\ntvm.nd.array({{{n:3}}}), {m}\ntvm.compile(1, "llvm -mcpu={cpu}")"""',
        'S = f"""import tvm\ntvm.runtime.tensor({{{n:3}}}), {m}\n'
        'tvm.compile(1, \'{{"kind": "llvm", "mcpu": "{cpu}"}}\')"""',
    ),
    "name from a star": (
        "from tvm.tir import *\nSchedule(unknown)",
        "from tvm.tirx import *; from tvm.s_tir import Schedule\nSchedule(unknown)",
    ),
    "getattr": ("import tvm\ngetattr(tvm.nd, 'array')", "import tvm\ntvm.runtime.tensor"),
    "target in parts": (
        "import tvm\nB = 'cuda'\ntvm.compile(1, B + ' -arch=' + a), tvm.compile(1, 'cuda -arch=sm_%d' % n)",
        "import tvm\nB = 'cuda'\n"
        """tvm.compile(1, f'{{"kind": "cuda", "arch": "{a}"}}'), """
        """tvm.compile(1, f'{{"kind": "cuda", "arch": "sm_{n}"}}')""",
    ),
    "name of a parameter": (
        "import tvm\n[p.name_hint for p in f.params], [g.name_hint for g in m.functions]",
        "import tvm\n[p.name for p in f.params], [g.name_hint for g in m.functions]",
    ),
}
UNCHANGED = {
    "docstring": "'''import tvm\ntvm.nd.array'''\nimport tvm",
    "variable in a new kernel": TX + "@T.prim_func\ndef f():\n  a: T.int32 = 1\n  b = a + 1",
    "getattr that fits": "import tvm\ngetattr(tvm, 'compile')",
    "text": "import tvm\n# tvm.nd.array\nprint('tvm.tir', 'llvm -mcpu=x', {'tir.noalias': 1})",
    "not imported": "import tvm\nnd.array, tir.Var, other.tvm.nd",
    "shadowed": "import tvm\ndef f(tvm): return tvm.nd\n[tvm.tir for tvm in ()]",
    "rebound": "from tvm.script import tirx as T\nT = object()\nT.block",
    "another library": "import tvm, jinja2\nloader = jinja2.DictLoader({})\nloader.get_source(1)",
    "own method": "import tvm\nclass Chain:\n    def get_block(self): ...\nChain().get_block()",
    "common word": "import tvm\ndef f(model): model.save('a'), model.device_id",
    "relative import": "import tvm\nfrom .tvm import tir\ntir.Schedule",
    "plain device": "import tvm\ntvm.device('cuda', 0)",
    "allowed for": "import tvm\ntry:\n    from tvm import relay\nexcept ImportError:\n    relay = None",
    "too deep to read": f"import tvm\nif {'+'.join('a' * 600)}: tvm.relay",
    "not Python": "import tvm\ntvm.nd.array(",
}
MISSING = {
    "from tvm import relay\nrelay.build, relay.nn.conv2d": ["tvm.relay"],
    "import tvm\ntvm.lower(1), tvm.tir.ir_builder.create()": ["tvm.lower", "tvm.tir.ir_builder"],
    "from tvm import te\nte.size_var('n')": ["tvm.te.size_var"],
    "import tvm\ntvm.target.Target('llvm -link-params')": ["target option llvm -link-params"],
    "import tvm\ntvm.transform.PassContext(config={'tir.gone': 1})": ["PassContext option tir.gone"],
    "try:\n    import tvm.autotvm\nexcept ImportError:\n    raise SystemExit": ["tvm.autotvm"],
}


def sources(text):
    return Sources(Reproducer(command=["python", "a.py"], files={"a.py": text}))


@pytest.fixture(scope="module")
def features(tvm_python):
    texts = [*(text for pair in CHANGED.values() for text in pair), *UNCHANGED.values(), *MISSING]
    names = {name for text in texts for name in sources(text).names()}
    return ask_runtime(names, Runtime("0.27", Path(tvm_python("0.27.0.post1"))), LocalBackend())


@pytest.mark.parametrize("name", CHANGED)
def test_respelled(features, name):
    before, after = CHANGED[name]
    ported = sources(before).port(features)
    assert ported.reproducer.files["a.py"] == after
    assert ported.rules and not ported.missing
    assert sources(after).port(features).rules == []


@pytest.mark.parametrize("name", UNCHANGED)
def test_left_alone(features, name):
    ported = sources(UNCHANGED[name]).port(features)
    assert (ported.reproducer.files["a.py"], ported.rules, ported.missing) == (UNCHANGED[name], [], [])


@pytest.mark.parametrize("text", MISSING)
def test_what_no_rule_covers_is_named(features, text):
    assert sorted(sources(text).port(features).missing) == MISSING[text]


def test_every_python_file_and_inline_code_is_ported(features):
    before, after = CHANGED["module alias"]
    given = Reproducer(command=["python", "-c", before], files={"lib/util.py": before, "notes.txt": before})
    ported = Sources(given).port(features).reproducer
    assert (ported.command[2], ported.files) == (after, {"lib/util.py": after, "notes.txt": before})
    assert given.files["lib/util.py"] == before


def test_names_are_followed_through_other_files_and_the_command(features):
    kernel, ported_kernel = (text.split("\n", 1)[1] for text in CHANGED["old function without blocks"])
    files = {
        "common.py": T,
        "a.py": "from common import T\n" + kernel,
        "b.py": "from common import *\n" + kernel,
    }
    files["k.tvmscript"] = kernel
    given = Reproducer(command=["python", "a.py", "--target=llvm -mcpu=x"], files=files)
    ported = Sources(given).port(features).reproducer
    assert [ported.files[name].endswith(ported_kernel) for name in files] == [False, True, True, True]
    assert ported.command[2] == '--target={"kind": "llvm", "mcpu": "x"}'


def test_bindings_go_back_to_a_tvm_whose_let_is_a_function(features):
    older = features.model_copy(deep=True)
    older.names["tvm.script.tirx.let"].parameters = ["v", "value"]
    ported = sources(CHANGED["bindings"][1]).port(older).reproducer.files["a.py"]
    assert ported.split("\n")[3:] == CHANGED["bindings"][0].split("\n")[3:]


IMPORTABLE = ["te", "tir", "dlight as dl", "meta_schedule", "nd", "ffi"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    names=st.lists(st.sampled_from(IMPORTABLE), min_size=1, unique=True),
    layout=st.sampled_from(
        [("", ", ", ""), ("", ", \\\n  ", ""), ("(", ",  # c\n", ")"), ("(\n", ",\n", ",\n)")]
    ),
)
def test_an_import_binds_the_same_words_on_the_same_lines(features, names, layout):
    def words(text):
        imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.alias)]
        return sorted(alias.asname or alias.name for alias in imports)

    before = f"from tvm import {layout[0]}{layout[1].join(names)}{layout[2]}\n"
    ported = sources(before).port(features)
    after = ported.reproducer.files["a.py"]
    assert bool(ported.rules) == (names != ["te"])
    assert (words(after), after.count("\n")) == (words(before), before.count("\n"))
