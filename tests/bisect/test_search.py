import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reprokit.search.bisection import Change, Search, finish

seeded = settings(derandomize=True, max_examples=300, deadline=None)
weight = st.one_of(st.just(0.0), st.floats(0, 1e6))


def scan(row):
    known = [at for at, answer in enumerate(row) if answer is not None]
    for before, after in pairwise(known):
        if row[before] != row[after]:
            return Change(before, after, regression=row[after])
    return None


def drive(row, weights, costs, chance, workers):
    search, asked = Search(weights, chance_of_regression=chance), []
    while chosen := search.choose(costs.__getitem__, workers):
        assert len(chosen) <= workers
        asked += chosen
        for at in chosen:
            search.tell(at, row[at])
    assert len(asked) == len(set(asked))
    return search.change


@st.composite
def problems(draw, monotonic=True):
    size = draw(st.integers(2, 40))

    def row_of(element):
        return draw(st.lists(element, min_size=size, max_size=size))

    turn, late = draw(st.integers(0, size)), draw(st.booleans())
    truth = [(at >= turn) == late for at in range(size)] if monotonic else row_of(st.booleans())
    hidden = row_of(st.sampled_from([False, False, True]))
    row = [None if blind else answer for answer, blind in zip(truth, hidden, strict=True)]
    return row, row_of(weight), row_of(st.floats(0, 1e4)), draw(st.floats(0, 1)), draw(st.integers(1, 4))


@seeded
@given(problems())
def test_agrees_with_a_linear_scan_whatever_the_weights_costs_and_workers(problem):
    assert drive(*problem) == scan(problem[0])


@seeded
@given(problems(monotonic=False))
def test_a_change_that_is_named_is_real_even_if_the_bug_comes_and_goes(problem):
    row, change = problem[0], drive(*problem)
    known = [answer for answer in row if answer is not None]
    if change:
        assert (row[change.before], row[change.after]) == (not change.regression, change.regression)
        assert set(row[change.before + 1 : change.after]) <= {None}
    else:
        assert known[:1] == known[-1:]


def probes_needed(weights, culprit, **options):
    search = Search(weights, chance_of_regression=0.99)
    rounds = 0
    while chosen := search.choose(**options):
        rounds += 1
        for at in chosen:
            search.tell(at, at >= culprit)
    assert search.change == Change(culprit - 1, culprit, regression=True)
    return rounds


@pytest.mark.slow
def test_a_good_guess_takes_two_probes_and_a_bad_one_only_a_few_more_than_halving():
    weights = [0.0] * 257
    weights[200] = 1.0
    assert probes_needed(weights, 200) == 2
    assert max(probes_needed(weights, culprit) for culprit in range(1, 257)) <= math.log2(256) + 4


def test_more_workers_take_fewer_rounds():
    rounds = [sum(probes_needed([1.0] * 257, at, count=count) for at in range(1, 257, 9)) for count in (1, 3)]
    assert rounds[1] < 0.6 * rounds[0]


def test_prefers_a_nearby_position_that_is_already_built():
    assert Search([1.0] * 101).choose() == [50]
    assert Search([1.0] * 101).choose(lambda at: 5 if at == 30 else 500) == [30]


def test_jumps_over_a_long_untestable_stretch():
    search = Search([1.0] * 201, chance_of_regression=0.99)
    change = finish(search, lambda at: None if 60 <= at <= 140 else at >= 170)
    assert change == Change(169, 170, regression=True)
    assert len(search.answers) <= 12


@pytest.mark.parametrize("regression", [True, False])
def test_a_lucky_pass_is_asked_again_and_overturned(regression):
    lucky = {4, 5, 6}

    def ask(at):
        if at in lucky:
            lucky.remove(at)
            return False
        return at >= 3 if regression else at <= 7

    change = finish(Search([1.0] * 11, chance_of_regression=float(regression)), ask, ask)
    assert change == (Change(2, 3, True) if regression else Change(7, 8, False))


@seeded
@given(problems(), st.data())
def test_hearsay_never_changes_the_result(problem, data):
    row, weights = problem[:2]
    search, asked = Search(weights), set()
    search.tell(data.draw(st.integers(0, len(row) - 1)), True)

    def ask(at):
        asked.add(at)
        return row[at]

    change = finish(search, ask, ask)
    assert change == scan(row)
    assert change is None or {change.before, change.after} <= asked


def test_goes_to_a_suspect_off_the_middle_when_its_neighbour_would_then_be_cheap():
    weights = [1.0] * 101
    weights[25] = 40
    assert Search(weights).choose(lambda at: 500, step_seconds=lambda at: 500)[0] not in (24, 25)
    assert Search(weights).choose(lambda at: 500, step_seconds=lambda at: 200 if at != 25 else 10)[0] in (
        24,
        25,
    )
