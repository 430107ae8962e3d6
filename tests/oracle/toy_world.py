"""A generated history and script whose truth is known.

Only the compiler and the process are stand-ins. The script really runs, under the real probe, and the real
oracle, shrinker and bisection work on a real git repository.
"""

import contextlib
import io
import random
import subprocess
import sys
import threading
import types
from dataclasses import dataclass, field
from pathlib import Path

from reprokit.builder.builder import Builder
from reprokit.execute.launch import Exit
from reprokit.probe import collect, exceptions, records, script
from reprokit.runtime.model import Build, Runtime, RuntimeUnavailable

TOY_TVM = """\
def exp(n):
    return 2 if "exp" in BUGS else 1
def relu(n):
    if "relu" in BUGS and n > THRESHOLD:
        if RAISES:
            raise ValueError(f"cannot tile {n} by {THRESHOLD}")
        return 0
    return min(n - 1, 1)
def tanh(n):
    return 2 if "tanh" in BUGS else 1
"""
# Each is wrong at N = 1 on every version, so that shrinking can make it invalid.
SCRIPTS = [
    "out1, out2, out3 = tvm.exp(N), tvm.relu(N), tvm.tanh(N)\nassert out1 == 1\nassert out2 == 1\nassert out3 == 1",
    "def check(ok):\n    assert ok, 'differs'\ncheck(tvm.exp(N) == 1)\ncheck(tvm.relu(N) > 0)\ncheck(tvm.tanh(N) == 1)",
    "for op in ['exp', 'relu', 'tanh']:\n    assert getattr(tvm, op)(N) == 1",
    "try:\n    assert tvm.exp(N) == 1, 'exp'\n    assert tvm.relu(N) > 0, 'relu'\n"
    "except Exception:\n    print('FAILED')\n    sys.exit(1)",
    "try:\n    out = tvm.relu(N)\nexcept AttributeError:\n    sys.exit(0)\nassert tvm.exp(N) == 1\nassert out > 0",
    "try:\n    print('OK' if tvm.relu(N) > 0 else 'MISMATCH')\nexcept AttributeError as error:\n    print(error)",
]
_ONE_AT_A_TIME = threading.Lock()


@dataclass
class World:
    seed: int
    dice: random.Random = field(init=False)

    def __post_init__(self):
        dice = self.dice = random.Random(self.seed)
        self.size = dice.randrange(6, 40)
        turns = sorted(dice.sample(range(1, self.size), dice.choice([1, 1, 1, 1, 3])))
        starts_bad = dice.random() < 0.25
        # Two files can each hold the bug. It may be undone and come back, or be in both at once.
        first, last = turns[0], self.size
        if starts_bad:
            spans = [("a", 0, first), *([(dice.choice("ab"), turns[1], turns[2])] if turns[1:] else [])]
        elif turns[1:]:
            undone, again = turns[1:] if dice.random() < 0.7 else turns[:0:-1]
            spans = [
                ("a", first, undone if dice.random() < 0.85 else last),
                ("b" if again < undone else dice.choice("ab"), again, last),
            ]
        else:
            spans = [("a", first, last)]
        self.flags = [{name for name, start, end in spans if start <= at < end} for at in range(self.size)]
        self.bad = {at for at in range(self.size) if self.flags[at]}
        self.follows_hash_seed, self.loses_variable = dice.random() < 0.5, dice.random() < 0.2
        self.has_variable = True
        self.rate = dice.choice([1, 1, 1, 0.8, 0.5, 0.25])
        self.other_bugs = {"exp": self._stretch(0.3), "tanh": self._stretch(0.3)}
        self.lacks_relu, self.unbuildable = self._stretch(0.3), self._stretch(0.3)
        self.needs_plain_build = self._stretch(0.3)
        self.only_when_optimised = dice.random() < 0.2
        self.commits_per_build = dice.choice([1, 1, 4])
        self.threshold, self.raises = dice.randrange(4, 60), dice.random() < 0.3
        self.text = "import sys\nimport tvm\nN = 100\n" + dice.choice(SCRIPTS) + "\n"
        self.built = {}

    def _stretch(self, chance):
        start = self.dice.randrange(1, self.size - 1)
        return (
            set(range(start, min(start + self.dice.randrange(1, 5), self.size - 1)))
            if self.dice.random() < chance
            else set()
        )

    @property
    def changes(self):
        return {at for at in range(1, self.size) if (at in self.bad) != (at - 1 in self.bad)}

    @property
    def culprits(self):
        """The commits that explain what the newest one does."""
        end = self.flags[-1]
        if not end:
            # The last fix of each file is needed: reverting it on the newest commit brings the failure back.
            fixes = (
                [at for at in range(1, self.size) if name in self.flags[at - 1] - self.flags[at]]
                for name in "ab"
            )
            return {each[-1] for each in fixes if each}
        return (
            {max(at for at in range(1, self.size) if end <= self.flags[at] - self.flags[at - 1])}
            if len(end) == 1
            else set()
        )

    @property
    def blind(self):
        """The commits that may give no answer."""
        return self.lacks_relu | self.unbuildable | self.other_bugs["exp"] | self.other_bugs["tanh"]

    @property
    def is_answerable(self):
        return bool(self.culprits) and all(
            self.blind.isdisjoint({at - 1, at}) for at in self.changes | self.culprits
        )

    def write_history(self, folder):
        subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
        stream = "".join(
            f"commit refs/heads/main\ncommitter Test <test@example.invalid> {1700000000 + at} +0000\n"
            f"data <<END\nChange {at}\nEND\nM 644 inline python/tvm/part{at}.py\ndata <<END\n# {self.seed}\nEND\n"
            + "".join(
                f"M 644 inline python/tvm/{n}.py\ndata <<END\nBUG = {n in self.flags[at]}\nEND\n"
                for n in "ab"
            )
            for at in range(self.size)
        )
        subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream.encode(), check=True)
        self.shas = subprocess.check_output(
            ["git", "rev-list", "--reverse", "main"], cwd=folder, text=True
        ).split()

    def runtime(self, at, step="plain", configured_from=None, is_bad=None):
        origin = at if configured_from is None else configured_from
        return Runtime(
            f"commit {at}{'' if is_bad is None else f' with a revert, {is_bad}'}",
            Path(sys.executable),
            variables={"at": at, "is_bad": origin in self.bad if is_bad is None else is_bad},
            build=Build(step, f"{origin} {step}"),
        )

    def module(self, runtime, hash_seed):
        """The `tvm` of one run. The bug lies in compiled code, so it follows the commit that was built."""
        at, hidden = runtime.variables["at"], self.only_when_optimised and runtime.build.step != "plain"
        bugs = {name for name, stretch in self.other_bugs.items() if at in stretch}
        chance = (random.Random(f"{self.seed} {hash_seed}") if self.follows_hash_seed else self.dice).random()
        if runtime.variables["is_bad"] and self.has_variable and not hidden and chance < self.rate:
            bugs.add("relu")
        tvm = types.ModuleType("tvm")
        vars(tvm).update(
            BUGS=bugs, THRESHOLD=self.threshold, RAISES=self.raises, __file__="/site-packages/tvm/__init__.py"
        )
        exec(compile(TOY_TVM, tvm.__file__, "exec"), vars(tvm))
        if at in self.lacks_relu:
            del tvm.relu
        return tvm


def toy_builder(world):
    class ToyBuilder(Builder):
        tools = {}  # noqa: RUF012

        @contextlib.contextmanager
        def runtime(self, commit, progress, request, built=None):
            is_revert = commit not in world.shas
            at = world.shas.index(self.repository.git("rev-parse", f"{commit}^") if is_revert else commit)
            if at in world.unbuildable:
                raise RuntimeUnavailable("does not build")
            is_plain = self.recipe.plain or request.least_step == "plain" or at in world.needs_plain_build
            step = "plain" if is_plain else "fast"
            if is_revert:
                yield world.runtime(
                    at,
                    step,
                    is_bad=any("True" in self.repository.read(commit, f"python/tvm/{n}.py") for n in "ab"),
                )
                return
            shared = world.built.setdefault((at // world.commits_per_build, step), at)
            yield world.runtime(at, step, at if request.own_build else shared)

    return ToyBuilder


@dataclass
class InProcess:
    """A backend that runs the script in this process, which is a hundred times quicker."""

    world: World
    name = "venv"

    def container_python(self):
        return None

    def execute(self, launch, runtime):
        path, printed, status = str(launch.folder / launch.command[1]), io.StringIO(), 0
        code = compile(Path(path).read_text(), path, "exec")
        with _ONE_AT_A_TIME, contextlib.redirect_stdout(printed):
            sys.modules["tvm"] = self.world.module(runtime, launch.variables["PYTHONHASHSEED"])
            records.settings.update(launch.probe, folder=str(launch.scratch))
            records._marked.clear()
            exceptions._reported.clear()
            script.reset()
            try:
                _run(code, path)
            except SystemExit as ending:
                status = ending.code
            except Exception as error:
                status = 1
                exceptions.report(error.with_traceback(error.__traceback__.tb_next.tb_next))
            records.settings.clear()
            del sys.modules["tvm"]
        output = launch.new_output()
        output.feed(printed.getvalue().encode())
        output.close()
        return Exit(status, 0.01, output, collect.records(str(launch.scratch)), folder=str(launch.folder))


def _run(code, path):
    script.begin(path)
    try:
        exec(code, {})
    finally:
        script.finish()


# The probe would take this file for a part of the user's script.
_run.__code__ = _run.__code__.replace(co_filename="<runner>")
