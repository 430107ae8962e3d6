"""How many kernels from an older TVM's tests a newer TVM parses from a string, as written and after porting.

python benchmarks/porting.py OLD_TVM/tests/python NEW_TVM/bin/python [EVERY]

It takes every tenth top-level kernel or module, by file name and line, of those that need no name but T, I, R
and tvm. A kernel that parses may still mean something else; the tests check that.
"""

import ast
import json
import sys
from collections import Counter
from pathlib import Path

from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.local import LocalBackend
from reprokit.execute.run import run_trial
from reprokit.porting import port
from reprokit.runtime.model import Runtime
from reprokit.source.file import Source, decorators, parse
from reprokit.source.names import Names

PARSE_ALL = """
import json, tvm
from tvm.script import from_source
errors = []
for text in KERNELS:
    try:
        from_source(text)
        errors.append(None)
    except Exception as error:
        errors.append(str(error).strip().partition("\\n")[0][:100])
print("\\nERRORS " + json.dumps(errors))
"""


def kernels(folder):
    for path in sorted(folder.rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        source = parse(text) if "\n@T.prim_func" in text or "\n@I.ir_module" in text else None
        for node in source.tree.body if source else ():
            if decorators(node) & {"prim_func", "ir_module"}:
                yield "".join(source.lines[node.decorator_list[0].lineno - 1 : node.end_lineno])


def stands_alone(text):
    names = Names(Source("", text))
    return names.words - names.bound <= {"T", "I", "R", "tvm", "range"}


def errors(script, runtime):
    output = run_trial(script, runtime, LocalBackend()).output
    return json.loads(output.rpartition("\nERRORS ")[2].partition("\n")[0])


if __name__ == "__main__":
    every = int(sys.argv[3]) if sys.argv[3:] else 10
    sample = list(filter(stands_alone, list(kernels(Path(sys.argv[1])))[::every]))
    text = f"KERNELS = {ast.unparse(ast.List(list(map(ast.Constant, sample))))}{PARSE_ALL}"
    script = Reproducer(command=["python", "a.py"], files={"a.py": text})
    runtime = Runtime("new", Path(sys.argv[2]))
    before, after = errors(script, runtime), errors(port(script, runtime, LocalBackend()).reproducer, runtime)
    print(
        f"Of {len(sample)} kernels, {before.count(None)} parse as written and {after.count(None)} after porting."
    )
    for message, count in Counter(filter(None, after)).most_common():
        print(f"{count:4} {message}")
