import itertools
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reprokit.search.shapes.boundary import Boundary, nearest_passing
from reprokit.search.shapes.passes import minimise
from reprokit.search.shapes.search import ShapeSearch, Space, order


def searched(start, verdict, *, width=2, axes=None, low=None, is_sound=lambda shape: True):
    asked = []

    def ask(shapes):
        asked.extend(shapes)
        answers = (verdict(*shape) for shape in shapes)
        return [{True: "reproduced", False: "passed"}.get(answer, answer) for answer in answers]

    axes = axes or tuple((index,) for index in range(len(start)))
    search = ShapeSearch(start, Space(low or (1,) * len(start), start, axes, is_sound), ask, width)
    minimise(search)
    return search, asked


def rule_of(start, verdict, names):
    search, _ = searched(start, verdict)
    named = {(index,): name for index, name in enumerate(names.split())}
    return Boundary(search, named, lambda shape: min(shape) > 0).explore(), search


def sparse(height, width, taps):
    out = width - taps + 1
    if out < 1 or (height > 1 and taps > 1 and 11 <= out <= 15):
        return "different"
    return height > 1 and taps > 1 and (out in (9, 10) or out > 16)


@pytest.mark.parametrize("width", [1, 2, 16])
@pytest.mark.parametrize(
    ("start", "verdict", "smallest"),
    [
        ((1024, 1024, 512), lambda m, n, k: True, (1, 1, 1)),
        ((480, 640, 5), sparse, (2, 10, 2)),
        ((3, 720, 1280), lambda c, h, w: h * w > 65504, (1, 165, 397)),
        ((64, 1000), lambda rows, cols: rows > 1 and cols % 32 != 0, (2, 1)),
        ((64, 1000), lambda rows, cols: cols > 128 and cols % 32 != 0, (1, 129)),
        ((8, 4096), lambda rows, cols: cols % 16 == 0 and cols > 700, (1, 704)),
        ((8, 1001), lambda rows, cols: cols % 64 == 41, (1, 41)),
        ((512, 512, 512), lambda m, n, k: m == n == k and m > 20, (21, 21, 21)),
        ((768, 12), lambda hidden, heads: hidden == 64 * heads, (64, 1)),
        ((226, 224), lambda padded, out: padded - out == 2, (3, 1)),
        ((1 << 33,), lambda n: n > 2**31 - 1, (2**31,)),
    ],
)
def test_finds_the_exact_minimum(start, verdict, smallest, width):
    search, asked = searched(start, verdict, width=width)
    assert search.best == smallest
    assert len(asked) == len(set(asked))


def test_a_failure_at_all_ones_costs_one_trial():
    assert searched((8, 64, 100), lambda *shape: True, width=16)[1] == [(1, 1, 1)]


def test_a_size_that_makes_no_difference_is_not_swept():
    search, asked = searched((8, 64, 480, 640, 5), lambda batch, channels, *rest: sparse(*rest))
    assert search.best == (1, 1, 2, 10, 2)
    last = asked[asked.index(search.best) :]
    assert [shape for shape in last if shape[:2] != (1, 1) and order(shape) < order(search.best)] == []


def test_another_failure_is_never_accepted():
    search, _ = searched((40, 40), lambda a, b: "different" if a < 7 else True)
    assert search.best == (7, 1)


def test_tied_sizes_bounds_and_soundness_hold_in_every_trial():
    search, asked = searched(
        (128, 128, 2048, 50),
        lambda a, b, c, d: a > 4,
        axes=((0, 1), (2,), (3,)),
        low=(1, 1, 1, 9),
        is_sound=lambda shape: shape[2] % 4 == 0,
    )
    assert search.best == (5, 5, 4, 9)
    assert all(a == b and c % 4 == 0 and d >= 9 for a, b, c, d in asked)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sets(st.tuples(*[st.integers(1, 6)] * 3), max_size=4), st.integers(1, 4))
def test_scattered_failures_come_within_twice_the_minimum(scattered, width):
    failing = {*scattered, (6, 6, 6)}
    search, _ = searched((6, 6, 6), lambda *shape: shape in failing, width=width)
    assert search.best in failing
    assert math.prod(search.best) <= 2 * math.prod(min(failing, key=order))


@pytest.mark.parametrize(
    ("start", "verdict", "names", "rule"),
    [
        ((64, 1000), lambda r, c: c % 32 != 0, "ROWS COLS", "COLS is not a multiple of 32"),
        (
            (64, 1000),
            lambda r, c: r > 1 and c % 32 != 0,
            "ROWS COLS",
            "ROWS is at least 2 and COLS is not a multiple of 32",
        ),
        ((64, 1000), lambda r, c: c % 128 != 0, "ROWS COLS", "COLS is not a multiple of 128"),
        ((64, 1000), lambda r, c: c % 16 != 0, "ROWS COLS", "COLS is not a multiple of 16"),
        ((64, 1024), lambda r, c: c % 8 == 0, "ROWS COLS", "COLS is a multiple of 8"),
        ((64, 1000), lambda r, c: c > 256, "ROWS COLS", "COLS is at least 257"),
        ((4096, 768), lambda r, c: r > 1 and c > 1, "ROWS COLS", "ROWS is at least 2 and COLS is at least 2"),
        ((3, 720, 1280), lambda c, h, w: h * w > 65504, "C H W", "H * W is at least 65505"),
    ],
)
def test_states_the_true_rule(start, verdict, names, rule):
    assert rule_of(start, verdict, names)[0] == f"fails when {rule}"


CONDITIONS = [
    lambda a, b: a > 1,
    lambda a, b: b > 1,
    lambda a, b: b > 4,
    lambda a, b: b > 32,
    lambda a, b: b % 4 != 0,
    lambda a, b: b % 32 != 0,
    lambda a, b: b % 64 != 0,
    lambda a, b: a % 2 == 0,
    lambda a, b: a % 8 == 0,
    lambda a, b: a * b > 100,
    lambda a, b: a != b,
    lambda a, b: b % a != 0,
]
MEANINGS = {
    r"is at least": ">=",
    r"is not a multiple of (\w+)": r"% \1 != 0",
    r"is a multiple of (\w+)": r"% \1 == 0",
    "is odd": "% 2 == 1",
    "is even": "% 2 == 0",
    "is greater than": ">",
    "differs from": "!=",
    "equals": "==",
}


def test_a_stated_rule_is_true_of_shapes_that_were_never_tried():
    stated = 0
    for pair in itertools.combinations_with_replacement(range(len(CONDITIONS)), 2):

        def fails(a, b, pair=pair):
            return all(CONDITIONS[index](a, b) for index in pair)

        if rule := rule_of((64, 1001), fails, "a b")[0]:
            stated += 1
            code = rule.removeprefix("fails when ")
            for words, meaning in MEANINGS.items():
                code = re.sub(words, meaning, code)
            claims = eval(f"lambda a, b: {code}")
            wrong = [
                s for s in itertools.product(range(1, 65), range(1, 200)) if claims(*s) and not fails(*s)
            ]
            assert not wrong, (pair, rule)
    assert stated > 50


def test_states_no_rule_for_a_ragged_boundary():
    assert rule_of((480, 640, 5), sparse, "H W T")[0] is None


def test_says_when_no_shape_passed():
    assert rule_of((64, 64), lambda m, n: True, "M N")[0].startswith("fails at all ")


def test_shapes_that_gave_no_answer_are_not_said_to_fail():
    assert rule_of((64, 64), lambda m, n: "unavailable" if m == 32 else True, "M N")[0] is None


def test_nearest_passing_changes_one_size_by_the_least():
    _, search = rule_of((64, 1000), lambda r, c: r > 1 and c % 32 != 0, "ROWS COLS")
    assert nearest_passing(search.seen, search.best) == [(1, 1), (2, 32)]


def test_the_ordering_is_total_and_counts_elements_first():
    shapes = list(itertools.product(range(1, 5), repeat=2))
    assert len({order(shape) for shape in shapes}) == len(shapes)
    assert sorted([(2, 2), (1, 3), (4, 1), (1, 4)], key=order) == [(1, 3), (2, 2), (1, 4), (4, 1)]
