import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from plain_scripts import write

from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.forked import ForkedBackend
from reprokit.execute.local import LocalBackend
from reprokit.execute.run import run_trial
from reprokit.failure.signature import same_failure
from reprokit.runtime.model import Runtime
from reprokit.runtime.packages import installed_in, site_packages

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="trials are forked only on Linux")

WAS_FORKED = "import sys; print('tvm' in sys.modules)\n"
PARALLEL_KERNEL = """
import numpy as np, tvm
from tvm import s_tir, te
x = te.placeholder((64,), "float32")
sch = s_tir.Schedule(te.create_prim_func([x, te.compute((64,), lambda i: x[i] + 1, name="y")]))
sch.parallel(sch.get_loops(sch.get_sblock("y"))[0])
a, b = (tvm.runtime.tensor(np.zeros(64, "float32")) for _ in "ab")
tvm.compile(sch.mod, target="llvm")(a, b)
print(b.numpy().sum())
"""


@pytest.fixture(scope="module")
def runtime(tvm_python):
    return Runtime("newest", tvm_python())


@pytest.fixture(scope="module")
def forked():
    with ForkedBackend(["numpy.random"]) as backend:
        yield backend


def script(text, *command, **fields):
    files = {"a b/é.py": text, "lib/helper.py": "X = 1\n"}
    return Reproducer(command=["python", *(command or ["a b/é.py"])], files=files, **fields)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "def f():\n    raise ValueError('größe')\nf()",
        "import sys; sys.exit(3)",
        "import sys; sys.exit('gave up')",
        "import ctypes; ctypes.string_at(0)",
        "import os; os.abort()",
        "x = (",
        "import atexit, os; atexit.register(os._exit, 5)",
    ],
)
def test_a_failure_is_the_same_as_in_a_fresh_process(forked, runtime, text):
    fresh, child = (run_trial(script(text), runtime, backend).failure for backend in (LocalBackend(), forked))
    assert same_failure(fresh, child)
    assert (child.exit_status, child.frames) == (fresh.exit_status, fresh.frames)


@pytest.mark.parametrize("command", [("a b/é.py", "--n", "3"), ("-m", "a b.é", "--n", "3")])
def test_a_script_sees_what_it_would_in_a_fresh_process(forked, runtime, command):
    text = WAS_FORKED + (
        "# coding: utf-8\nimport os, helper, tempfile, threading, time\n"
        "here = lambda path: os.path.relpath(path)\n"
        "print(__name__, here(__file__), sys.argv[1:], [here(p) for p in sys.path[:2]], os.environ['N'])\n"
        "print(here(tempfile.gettempdir()), repr(sys.stdin.read()), 'PYTORCH_NVML_BASED_CUDA_CHECK' in os.environ)\n"
        "threading.Thread(target=lambda: (time.sleep(0.1), print('waited for'))).start()\n"
    )
    reproducer = script(text, *command, variables={"N": "7"}, import_paths=["lib"])
    fresh, child = (run_trial(reproducer, runtime, backend).output for backend in (LocalBackend(), forked))
    assert fresh.startswith("False\n") and fresh.endswith("waited for\n")
    assert child == fresh.replace("False", "True", 1)


def test_children_share_no_state_and_no_random_numbers(forked, runtime):
    text = "import random, numpy, tvm\nassert not hasattr(tvm, 'mark')\ntvm.mark = 1\n"
    reproducer = script(text + "print(random.random(), numpy.random.rand())")
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda _: run_trial(reproducer, runtime, forked), range(8)))
    assert [outcome.failure for outcome in outcomes] == [None] * 8
    assert len({number for outcome in outcomes for number in outcome.output.split()}) == 16


def test_a_parallel_kernel_does_not_hang_the_next_child(forked, runtime):
    reproducer = script(PARALLEL_KERNEL, variables={"TVM_NUM_THREADS": "2"})
    for _ in range(2):
        assert run_trial(reproducer, runtime, forked, time_limit=120).output.endswith("64.0\n")


def test_the_time_limit_and_the_memory_cap_end_a_child(forked, runtime):
    stuck = run_trial(script("import time\ntime.sleep(600)"), runtime, forked, time_limit=1)
    assert stuck.failure.kind == "hang"
    greedy = script("import time\nheld = b'x' * (600 << 20)\ntime.sleep(600)")
    assert "memory limit" in run_trial(greedy, runtime, forked, memory_limit=500 << 20).obstacle


def test_a_dead_parent_is_no_pass_and_later_trials_run_fresh(runtime):
    with ForkedBackend() as backend:
        parent = int(run_trial(script("import os; print(os.getppid())"), runtime, backend).output)
        assert psutil.Process(parent).ppid() == psutil.Process().pid
        assert "lost" in run_trial(script(f"import os; os.kill({parent}, 9)"), runtime, backend).obstacle
        assert run_trial(script(WAS_FORKED), runtime, backend).output == "False\n"


def test_without_tvm_trials_run_fresh(tmp_path):
    (tmp_path / "tvm.py").write_text("raise ImportError('broken')")
    with ForkedBackend() as backend:
        outcome = run_trial(script(WAS_FORKED), Runtime("broken", Path(sys.executable), (tmp_path,)), backend)
    assert outcome.output == "False\n"


WHERE = """
import subprocess, sys, sysconfig, numpy, tvm
child = subprocess.check_output([sys.executable, "-c", "import tvm; print(tvm.__file__)"], text=True)
print(tvm.__version__, tvm.__file__, child.strip(), sys.prefix, sysconfig.get_path("purelib"))
print([entry for entry in sys.path if "site-packages" in entry])
"""


def installed(python):
    return Runtime(str(python), python, packages=installed_in(site_packages(python.parents[1])))


@pytest.mark.slow
def test_releases_that_share_their_libraries_each_run_as_their_own_environment(tvm_python):
    with ForkedBackend() as backend:
        ancestors = set()
        for release in (installed(tvm_python()), installed(tvm_python("0.26.0"))):
            fresh, child = (run_trial(script(WHERE), release, way) for way in (LocalBackend(), backend))
            assert fresh.failure is None and child.output == fresh.output
            parent = int(run_trial(script("import os; print(os.getppid())"), release, backend).output)
            ancestors.add(psutil.Process(parent).ppid())
        assert len(ancestors) == 1 and ancestors != {psutil.Process().pid}


def toy_release(toy, name, numpy, helper="1"):
    python = toy.interpreter(name, f"NAME = {name!r}")
    files = {
        "numpy/__init__.py": f"import os\nPID = os.getpid()\n{numpy}",
        "helper.py": f"VERSION = {helper!r}",
        f"helper-{helper}.dist-info/RECORD": "helper.py,,\n",
        "numpy-2.dist-info/RECORD": "numpy/__init__.py,,\n",
    }
    write(site_packages(python.parents[1]), files)
    return installed(python)


@pytest.mark.parametrize(
    ("numpy", "helper", "is_shared"),
    [
        ("import helper", "1", True),
        ("", "2", True),
        ("import helper", "2", False),
        ("import tvm", "1", False),
    ],
)
def test_libraries_are_shared_only_if_all_that_they_load_is_the_same(toy, numpy, helper, is_shared):
    text = WAS_FORKED + "import helper, numpy, tvm\nprint(tvm.NAME, helper.VERSION, numpy.PID)"
    reproducer = Reproducer(command=["python", "k.py"], files={"k.py": text})
    releases = toy_release(toy, "old", numpy), toy_release(toy, "new", numpy, helper)
    with ForkedBackend() as backend:
        old, new = (run_trial(reproducer, release, backend).output.split() for release in releases)
    assert (old[:3], new[:3]) == (["True", "old", "1"], ["True", "new", helper])
    assert (old[3] == new[3]) == is_shared
