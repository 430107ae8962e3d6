"""reprokit's own issues read back, and any text at all gives a bundle."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reprokit.bundle import store
from reprokit.bundle.model import Bundle
from reprokit.failure.signature import same_failure
from reprokit.importer.job import bundle_of, import_report
from reprokit.importer.source import ReportText
from reprokit.report.issue import render_issue

REPRODUCER = {
    "command": ["python", "my tests/é.py", "--name", "it's", "> 3", "#1"],
    "variables": {"TVM_NUM_THREADS": "1 2"},
    "import_paths": ["lib"],
    "time_limit": 40,
    "fail_on": "a-->b|@c",
    "files": {
        "my tests/é.py": 'import tvm\n"""\n```\n### Environment\nsay ```\n"""\n\tpass  \n',
        "lib/model.py": "x = 1\n" * 100,
        "lib/__init__.py": "",
        "Makefile": "all:\n\ttrue\n",
        "setup.sh": "true\n",
    },
    "data": {"w.npy": "AAEC\n"},
}
ENVIRONMENT = {
    "tvm": {"version": "0.26.0", "commit": "abcdef0123"},
    "packages": {"apache-tvm": "0.26.0", "apache-tvm-ffi": "0.1.14.post1", "tornado": "6.5"},
    "build_flags": {"USE_CUDA": "ON", "USE_LLVM": "llvm-config --link-static"},
    "python": "3.12.1",
    "llvm": "19",
    "toolkit": "12.8",
    "driver": "570.86.10",
}


@pytest.mark.parametrize("format", ["github", "forum"])
@pytest.mark.parametrize(
    "failure",
    [
        {
            "kind": "exception",
            "type": "ValueError",
            "message": "a --> <b> in TVM 0.1.0",
            "pass": "tirx.Simplify",
        },
        {"kind": "crash", "type": "SIGSEGV"},
        {"kind": "hang", "type": "Timeout"},
        {"kind": "mismatch", "type": "AssertionError", "message": "Not equal"},
        {"kind": "log", "type": "TuningFailure", "message": "no luck", "errors": [{"message": "no luck"}]},
    ],
    ids=lambda failure: failure["kind"],
)
def test_an_issue_reads_back(tmp_path, failure, format):
    first = Bundle.model_validate({"failure": failure, "reproducer": REPRODUCER, "environment": ENVIRONMENT})
    issue = render_issue(first, format=format)
    (tmp_path / "issue.md").write_text(issue.body, encoding="utf-8", newline="\r\n")
    second = import_report(str(tmp_path / "issue.md"))
    assert second.reproducer == first.reproducer
    assert second.failure.partial and second.failure.kind == first.failure.kind
    assert same_failure(second.failure, first.failure)
    assert (second.report.title, second.report.missing) == (issue.title, [])
    for flag in second.environment.build_flags.values():
        flag.source = "written by hand"
    assert second.environment == first.environment


PIECES = [
    *[
        "\n",
        "\n\n",
        " ",
        "    ",
        "```",
        "```python\n",
        "\n```\n",
        "\n```sh\n",
        "~~~",
        "> ",
        ">>> ",
        "`a.py`:\n",
    ],
    *[
        "`a.py/b.py`:\n",
        "import tvm\n",
        "tvm.f()\n",
        "def test_a():",
        "(",
        "'",
        "\\n",
        "python a.py ",
        "X=1 ",
    ],
    *[
        "Traceback (most recent call last):",
        '  File "a.py", line 1, in f\n',
        "ValueError: ",
        "Check failed: ",
    ],
    *["TVM 0.26", "USE_CUDA ", "### Environment\n", "Error in building:", "PYTHONPATH=..:/ ", "é", "\t"],
    '\n<!-- reprokit {"failure": {"kind": "hang"}} -->\n',
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_bundle_that_can_be_saved(text):
    bundle = bundle_of(ReportText("report.md", None, text))
    assert store.loads(store.dumps(bundle)) == bundle
    assert bundle.failure.partial and (bundle.reproducer.command or bundle.report.missing)
