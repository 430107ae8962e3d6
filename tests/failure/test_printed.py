"""Output that is said to be wrong, against what a run then printed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprokit.bundle.failure import Printed
from reprokit.failure.printed import as_told, compare, disagreement

ROWS = "numpy: [nan, 2.0]\nrelax: [5.0, 2.0]"
CASES = "v=[1, 9] ort=1 tvm=0\nv=[9, 1] ort=0 tvm=0"
GRID = "TVM:\n[[1. 2.]\n [3. 0.]]\nORT:\n[[1. 2.]\n [3. 4.]]"
TWO = "Min ORT: 1\nMin TVM: 7\nMax ORT: 2\nMax TVM: 8"

TABLE = [
    (ROWS, None, ROWS, "wrong"),
    (ROWS, None, "took 0.31 s\nnumpy: [nan  2.]\nrelax: [np.float32(5.0), 2.000001e0]", "wrong"),
    (ROWS, None, "numpy: [nan, 2.0]\nrelax: [nan, 2.0]", "right"),
    (ROWS, None, "numpy: [nan, 2.0]\nrelax: [0.0, 2.0]", "other"),
    (ROWS, None, "numpy: [nan, 2.0]\nrelax: [nan]", "other"),
    (ROWS, None, "numpy: [5.0, 2.0]\nrelax: [5.0, 2.0]", "other"),
    (ROWS, None, "numpy: [nan, 2.0]", "other"),
    (ROWS, None, "", "other"),
    (ROWS, None, "Reference result = [nan 2.]\nTVM result = [5. 2.]", "wrong"),
    (CASES, None, f"start\n{CASES}", "wrong"),
    (CASES, None, "v=[1, 9] ort=1 tvm=1\nv=[9, 1] ort=0 tvm=0", "right"),
    (GRID, None, GRID.replace("0.]", "4.]"), "right"),
    (GRID, None, GRID.replace("0.]", "9.]"), "other"),
    (TWO, None, TWO.replace("8", "2"), "other"),
    (TWO, None, TWO.replace("2", "8"), "wrong"),
    (TWO, None, TWO.replace("2", "8").replace("1", "7"), "other"),
    (TWO, None, TWO.replace("2", "8").replace("7", "1"), "other"),
    (TWO, None, TWO.replace("8", "2").replace("7", "1"), "right"),
    ("ORT: [-0.0]\nTVM: [0.0]", None, "go\nORT: [-0.]\nTVM: [0.]", "wrong"),
    ("ORT: [-0.0]\nTVM: [0.0]", None, "ORT: [-0.]\nTVM: [-0.]", "right"),
    (
        "want 9007199254740993 got 9007199254740992",
        None,
        "want 9007199254740993 got 9007199254740993",
        "right",
    ),
    ("ORT shape: ()\nTVM shape: (1,)", None, "ORT shape: ()\nTVM shape: ()", "right"),
    ("ORT dtype: int32\nTVM dtype: int64", None, "ORT dtype: int32\nTVM dtype: int32", "right"),
    (
        "TVM: [0.12, 0.57, ...]\nORT: [0.12, 0.99, ...]",
        None,
        "TVM: [0.1234 0.5678 1.]\nORT: [0.1234 0.9912 1.]",
        "wrong",
    ),
    ("[1 2]\n[1 0]", None, "[1 2]\n[1 2]", "right"),
    ("[1 2]\n[1 0]", None, "[1 2]\n[1 5]", "other"),
    ("level 0: [1 2]\nlevel 3: [1 0]", None, "level 0: [1 2]\nlevel 3: [1 2]", "right"),
    ("max abs diff: 0.53", None, "max abs diff: 1.2e-07", "right"),
    ("max abs diff: 0.53", None, "max abs diff: 0.2", "other"),
    ("allclose: False", None, "allclose: True", "right"),
    ("sum: 5", "sum: 6", "TVM version: 0.26.0 in /opt/a/b\nsum: 6", "right"),
    ("sum: 5", "sum: 6", "sum: 50", "other"),
    ("sum: 5", None, "sum: 6", "other"),
    ("n: 5\nn: 5", "n: 5\nn: 6", "start\nn: 5\nn: 6", "right"),
    ("[0, 1]", "[3, 1]", "input: [0, 1]\nanswer: [3, 1]", "right"),
    ("[0, 1]", "[3, 1]", "[3, 1]\n[7, 1]", "other"),
    ("0", "nan", "ORT: [nan 1.]\nTVM: [0. 1.]", "wrong"),
    ("MISMATCH", "OK", "relu MISMATCH", "wrong"),
    ("MISMATCH", "OK", "OK", "right"),
    ("ORT: [0.5]\nTVM: [0.9]", None, "ORT: [0.5001]\nTVM: [0.5005]", "right"),
    ("ORT: [0.5]\nTVM: [0.502]", None, "ORT: [0.5]\nTVM: [0.5005]", "other"),
    ("ORT: [1000.]\nTVM: [0.]", None, "ORT: [1000.]\nTVM: [1001.]", "other"),
    ("ORT: [4.5134e-12]\nTVM: [0.]", None, "ORT: [4.5134e-12]\nTVM: [4.5135e-12]", "right"),
    ("ORT: [4.5134e-12]\nTVM: [0.]", None, "go\nORT: [4.5134e-12]\nTVM: [0.]", "wrong"),
]


@pytest.mark.parametrize(("wrong", "right", "output", "expected"), TABLE)
def test_what_an_output_shows(wrong, right, output, expected):
    assert compare(Printed(wrong=wrong, right=right), output)[0] == expected


@pytest.mark.parametrize(
    "output",
    [
        "TVM: 0.51 ms\ntorch: 0.13 ms",
        "tvm 0.26.0\nnumpy 2.1.3",
        "TVM: [1.0000001]\nORT: [1.0]",
        "loss: 3\nloss: 2",
    ],
)
def test_timings_versions_and_rounding_are_no_disagreement(output):
    assert disagreement(output) is None


def test_labels_alone_name_the_two_results():
    assert as_told("mine:", "theirs:", "theirs: 3\nmine: 4").printed == Printed(
        wrong="mine: 4", right="theirs: 3"
    )
    assert as_told("mine:", "theirs:", "theirs: 3\nmine: 3") is None


ARRAYS = st.lists(st.integers(-99, 99), min_size=1, max_size=4)


@given(ARRAYS, ARRAYS, ARRAYS)
def test_only_the_wrong_values_reproduce_and_only_the_reference_passes(right, wrong, now):
    if right != wrong:
        shown = compare(Printed(wrong=f"ORT: {right}\nTVM: {wrong}"), f"ORT: {right}\nTVM: {now}")[0]
        assert shown == ("wrong" if now == wrong else "right" if now == right else "other")


WORDS = [
    "TVM",
    "ref",
    "diff",
    "ok",
    ":",
    " ",
    "\n",
    "[",
    "]",
    "()",
    "...",
    "1e9999",
    "-",
    ".",
    "0",
    "nan",
    "int8",
    "True",
]
TEXT = st.lists(st.sampled_from(WORDS), max_size=12).map("".join) | st.lists(st.sampled_from(WORDS)).map(
    " ".join
)


@given(TEXT, TEXT, TEXT)
def test_any_text_gets_an_answer(wrong, right, output):
    assert compare(Printed(wrong=wrong, right=right), output)[0] in ("wrong", "right", "other")
