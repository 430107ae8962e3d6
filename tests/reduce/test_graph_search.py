"""The search over a graph's nodes, against failures whose cause is known."""

from hypothesis import given
from hypothesis import strategies as st

from reprokit.search.graph import failing_parts, minimal, smallest_failing


@st.composite
def graphs(draw, most_guilty=3):
    size = draw(st.integers(1, 500))
    return range(size), draw(st.sets(st.integers(0, size - 1), min_size=1, max_size=most_guilty))


@given(graphs())
def test_nodes_that_fail_only_together_are_found_exactly(graph):
    nodes, guilty = graph
    assert smallest_failing(nodes, guilty.issubset) == tuple(sorted(guilty))


@given(graphs())
def test_of_several_bad_nodes_the_first_is_found_for_less_than_two_whole_runs(graph):
    nodes, guilty = graph
    tried = []

    def fails(some):
        tried.append(len(some))
        return not guilty.isdisjoint(some)

    assert smallest_failing(nodes, fails) == (min(guilty),)
    assert sum(tried) <= len(nodes) + 10
    assert len(tried) <= len(nodes).bit_length() + 1


@given(graphs(), st.integers(2, 16))
def test_more_lanes_find_the_same_node_in_fewer_rounds(graph, width):
    nodes, guilty = graph
    rounds = []

    def each(trials):
        rounds.append(len(trials))
        return [trial() for trial in trials]

    assert smallest_failing(nodes, guilty.intersection, width, each) == (min(guilty),)
    assert max(rounds, default=0) <= width and (width + 1) ** (len(rounds) - 1) < len(nodes)


@given(st.integers(0, 500))
def test_no_node_is_blamed_when_nothing_fails(size):
    assert smallest_failing(range(size), lambda some: False) is None


@given(st.integers(2, 40), st.randoms(use_true_random=False))
def test_whatever_is_returned_was_seen_to_fail(size, random):
    answers = {}
    found = smallest_failing(range(size), lambda some: answers.setdefault(some, random.random() < 0.3))
    assert answers[found] if found else not any(answers[some] for some in answers if len(some) == size)


def test_minimal_can_drop_everything():
    assert minimal("abc", lambda some: True) == ()


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=60))
def test_every_use_of_a_few_bad_operators_is_found_in_running_order(nodes):
    bad = [at for at, (_, is_bad) in enumerate(nodes) if is_bad]
    operators = [operator for operator, _ in nodes]
    batches = list(failing_parts(range(len(nodes)), set(bad).intersection, operators.__getitem__, 4))
    assert [node for batch in batches for (node,) in batch] == bad
    assert all(len({operators[node] for (node,) in batch}) == 1 for batch in batches)


def test_a_bad_node_between_two_uses_of_a_bad_operator_parts_them():
    """Correcting a later node would hide it, so it has to get its own turn first."""
    batches = failing_parts(range(7), {0, 1, 2, 4, 5, 6}.intersection, "aaacbaa".__getitem__, 4)
    assert list(batches) == [[(0,)], [(1,), (2,)], [(4,)], [(5,), (6,)]]
