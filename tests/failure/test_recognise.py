import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reprokit.bundle import store
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.launch import Exit
from reprokit.execute.outcome import read_outcome
from reprokit.execute.output import Output
from reprokit.failure.recognise import failure_from_text
from reprokit.probe import events

HEAD = 'Traceback (most recent call last):\n  File "m.py", line 3, in <module>\n    run()\n'
OLD_TVM = (
    'tvm._ffi.base.TVMError: Traceback (most recent call last):\n  1: tvm::f()\n  File "/x/src/a.cc", line 9\n'
    "InternalError: Check failed: (a) is false: too wide\n"
)
TORCH = (
    "AssertionError: Tensor-likes are not close!\n\nMismatched elements: 3 / 8 (37.5%)\n"
    "Greatest absolute difference: nan at index (1,) (up to 1e-05 allowed)\n"
)


@pytest.mark.parametrize(
    ("text", "kind", "stage", "message"),
    [
        (HEAD + OLD_TVM, "exception", "script", "Check failed: (a) is false: too wide"),
        (HEAD + TORCH, "mismatch", "check", "Tensor-likes are not close!"),
        (
            HEAD + 'RuntimeError: NVRTC compilation failed:\ntvm_kernels.cu(7): error: expected a ";"\n\0',
            "exception",
            "cuda-compiler",
            'expected a ";"',
        ),
        (
            "ptxas error   : Entry function 'k' uses too much shared data",
            "exception",
            "cuda-compiler",
            "Entry function 'k' uses too much shared data",
        ),
        (
            "terminate called after throwing an instance of 'E'\n  what():  no room\nAborted (core dumped)",
            "crash",
            None,
            "no room",
        ),
        ("thread 'main' panicked at src/main.rs:4:5:\nbad tile\n", "exception", "script", "bad tile"),
    ],
)
def test_text_is_recognised(text, kind, stage, message):
    failure = failure_from_text(text)
    assert (failure.kind, failure.stage, failure.message) == (kind, stage, message)


def test_torch_numbers_are_read():
    found = failure_from_text(HEAD + TORCH).mismatch
    assert (found.mismatched, found.total, found.nan, found.max_absolute_error) == (3, 8, True, None)


def test_output_is_bounded_and_a_pattern_still_sees_the_middle_across_chunks():
    output = Output(fail_on="ERROR")
    for chunk in [
        b"first\n",
        *[b"x" * 99_999 + b"\n"] * 20,
        b"an ER",
        b"ROR here\n",
        *[b"y\n" * 50_000] * 20,
        b"last",
    ]:
        output.feed(chunk)
    output.close()
    assert output.failing_lines == {"an ERROR here": 1}
    assert len(output.text) < 400_000
    assert output.text.startswith("first") and output.text.endswith("last")


PIECES = [
    *(HEAD + OLD_TVM + TORCH).splitlines(True),
    "Current thread 0x1\n",
    "Fatal Python error",
    "\0",
    "\x1b[",
    "E: ",
]
LOGS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8)).map("".join)
KINDS = events.Event.__subclasses__()
NAMES = st.sampled_from(sorted({"fatal", "failed", *(name for kind in KINDS for name in vars(kind()))}))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | NAMES | LOGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)
RECORDS = st.dictionaries(
    st.sampled_from(["1.events", "1.passes", "1.kernel1", "1.arguments1", "1.stack", "x"]),
    st.lists(
        st.builds(
            lambda event, rest: {**rest, "event": event.__name__},
            st.sampled_from(KINDS),
            st.dictionaries(NAMES, VALUES),
        ),
        max_size=3,
    ).map(lambda entries: "\n".join(map(json.dumps, entries))),
)


@pytest.mark.slow
@settings(max_examples=150)
@given(LOGS, RECORDS, st.sampled_from([0, 1, -11, -6, 139, None]))
def test_whatever_a_run_reports_becomes_a_valid_bundle(log, records, status):
    output = Output()
    output.feed(log.encode())
    ended = Exit(status=status, timed_out=status is None, output=output, records=records)
    outcome = read_outcome(ended, {"m.py": "run()\n"})
    assert status == 0 or outcome.failure
    for failure in filter(None, [outcome.failure, failure_from_text(log)]):
        bundle = Bundle(failure=failure, reproducer=Reproducer(command=[]), kernels=outcome.kernels)
        assert store.loads(store.dumps(bundle)).failure == failure
