"""Within a session, runs are forked and shared. Neither may change a verdict."""

import sys

import pytest

from reprokit import api
from reprokit.execute.local import LocalBackend
from reprokit.execute.session import session
from reprokit.oracle.experiment import Controls, Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.runtime.model import Runtime

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="trials are forked only on Linux")

TVM = """
import fcntl, os
PID = os.getpid()
def note(word):
    with open({log!r}, "a+") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.write(word + " ")
        log.seek(0)
        return log.read().split().count(word)
note("import")
def right():
    runs, is_forked = note("run"), os.getpid() != PID
    return {right}
"""
SCRIPT = "import tvm\nN = 64\nassert tvm.right() or not abs(N)\n"


@pytest.fixture
def world(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(toy.folder)
    monkeypatch.setenv("REPROKIT_CACHE", str(toy.env["REPROKIT_CACHE"]))

    class World:
        def tvm(self, name, right, more=""):
            source = TVM.format(log=str(tmp_path / f"{name}.log"), right=right) + more
            return Runtime(name, toy.interpreter(name, source))

        def count(self, name, word):
            return (tmp_path / f"{name}.log").read_text().split().count(word)

        def capture(self, runtime, script=SCRIPT, **options):
            (toy.folder / "k.py").write_text(script)
            return api.capture("k.py", python=runtime.python, **{"shrink": False, **options}).bundle

    return World()


def ask(bundle, runtime, **controls):
    return Oracle(bundle, LocalBackend()).ask(Experiment(None, runtime, Controls(**controls)))


def test_later_steps_make_only_the_runs_that_are_lacking_and_import_once(world):
    bad, good = world.tvm("bad", False), world.tvm("good", True)
    with session():
        bundle = world.capture(bad)
        assert (
            ask(bundle, good, runs=3, confidence=0.96).verdict
            == ask(bundle, good, runs=5).verdict
            == "passed"
        )
    assert (world.count("bad", "import"), world.count("bad", "run")) == (2, 3)
    # Five forks of two parents, each with its hash seed, and the fresh process that a pass needs.
    assert (world.count("good", "import"), world.count("good", "run")) == (3, 6)


def test_runs_are_not_shared_between_two_failures(world):
    bad = world.tvm("bad", False)
    with session():
        bundle = world.capture(bad)
        other = bundle.model_copy(update={"failure": bundle.failure.model_copy(update={"kind": "crash"})})
        assert [ask(each, bad).verdict for each in (bundle, other)] == ["reproduced", "different"]


def test_a_failure_that_forks_hide_is_confirmed_in_fresh_processes(world):
    bundle = world.capture(world.tvm("bad", "is_forked"))
    assert bundle.confirmation.failures >= 5 and bundle.flakiness is None


def test_a_pass_that_only_forks_give_is_no_pass(world):
    with session():
        bundle = world.capture(world.tvm("bad", False))
        assert ask(bundle, world.tvm("other", "is_forked")).verdict == "reproduced"


def test_forks_notice_a_flaky_failure(world):
    rate = world.capture(world.tvm("bad", "runs % 2 == 0")).flakiness
    assert (rate.runs, rate.failures) == (22, 11) and world.count("bad", "import") == 3


TAKES_A_FILE = """
import time
def right():
    with open({file!r}, "w") as shared:
        fcntl.flock(shared, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.3)
    return False
"""


def test_repeats_that_get_in_each_others_way_do_not_make_a_failure_flaky(world, tmp_path):
    bundle = world.capture(world.tvm("bad", False, TAKES_A_FILE.format(file=str(tmp_path / "lib.so"))))
    assert bundle.flakiness is None and bundle.confirmation.failures == 2


def test_a_script_that_prepares_the_import_is_never_forked(world):
    world.capture(world.tvm("bad", "is_forked"), f"import os\nos.environ['LEVEL'] = '3'\n{SCRIPT}")
    assert world.count("bad", "run") == 3


def test_a_crash_has_its_native_stack_with_no_further_import(world):
    bundle = world.capture(world.tvm("bad", "__import__('ctypes').string_at(0)"))
    assert bundle.failure.type == "SIGSEGV" and "from _ctypes" in bundle.failure.native_stack
    assert world.count("bad", "import") == 2


@pytest.mark.slow
def test_a_slow_start_is_not_paid_from_the_budget(world):
    slow = world.tvm("bad", False, "import time\ntime.sleep(2.5)\n")
    world.capture(slow, confirm=False)
    assert [p.smallest for p in api.shrink(budget=2).shrink.parameters] == [1]
