import pytest

from reprokit.bisect.dependencies import find_dependency
from reprokit.bundle.bisection import Dependency
from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.local import LocalBackend
from reprokit.oracle.experiment import Evidence
from reprokit.oracle.oracle import Oracle


def search(good, bad, ask, releases):
    def confirm(pins):
        fails = ask(pins)
        verdict = {True: "reproduced", False: "passed", None: "unavailable"}[fails]
        return Evidence(verdict=verdict, failures=5 * bool(fails), passes=5 * (fails is False), packages=pins)

    oracle = Oracle(Bundle(failure=Failure(kind="exit"), reproducer=Reproducer(command=[])), LocalBackend())
    found = find_dependency(oracle, good, bad, ask, lambda name: releases, confirm)
    return found and (found.dependency, found.regression)


def test_finds_the_one_package_and_its_release_among_several_that_differ():
    good, bad = {"a": "1", "b": "1.0", "c": "1"}, {"a": "2", "b": "1.9", "c": "2"}
    releases = [f"1.{minor}" for minor in range(12)] + ["1.6rc1"]
    found = search(good, bad, lambda pins: float(pins["b"]) >= 1.6, releases)
    assert found == (Dependency(name="b", before="1.5", after="1.6"), True)


def test_a_bad_old_release_makes_it_a_fix_and_no_answer_makes_it_nothing():
    good, bad, releases = {"b": "3"}, {"b": "1"}, ["1", "2", "3"]
    found = search(good, bad, lambda pins: pins["b"] == "1", releases)
    assert found == (Dependency(name="b", before="1", after="2"), False)
    assert search(good, bad, lambda pins: None, releases) is None


@pytest.mark.slow
def test_a_crash_that_follows_the_ffi_blames_no_commit(cli, captured):
    bundle = captured("save_json_segfault", "0.27.0.post1")
    found = cli("bisect", "0.25.0.post1..0.26.0", bundle, "--json", "--backend", "venv").json()
    assert found["dependency"] == {"name": "apache-tvm-ffi", "before": "0.1.14.post1", "after": "0.1.15"}
    assert (found["direction"], found["culprit"], found["candidates"], found["builds"]) == (
        "regression",
        None,
        [],
        0,
    )


@pytest.mark.slow
def test_releases_only_stops_at_neighbouring_wheels(cli, captured):
    bundle = captured("cuda_weighted_rowsum", "0.26.0")
    found = cli(
        "bisect", "V0.26..v0.27.0.post1", bundle, "--releases-only", "--json", "--backend", "venv"
    ).json()
    assert (found["direction"], found["releases"]["before"], found["culprit"]) == ("fix", "0.26.0", None)
    assert found["releases"]["after"].startswith("0.27.0")
    # Nearly all the commits lie before the first release candidate, so the second is not needed.
    assert "0.27.0rc1" not in {probe["release"] for probe in found["probes"]}
