"""What a verdict rests on: repeats, the system, and the form of the script."""

import pytest

from reprokit import api
from reprokit.bundle import store
from reprokit.bundle.bisection import Bisection, Probe
from reprokit.bundle.failure import Flakiness
from reprokit.bundle.shrinking import Shrink

BAD, GOOD = "def relu(x): return x", "def relu(x): return max(x, 0)"
CHECK = "import tvm\nassert tvm.relu(-1) == 0\n"
COUNTED = """
    import os, tvm
    with open(os.environ["DRAWS"], "ab", buffering=0) as draws:  # Runs may be side by side.
        draws.write(b"x")
        run = draws.tell() - 1
    assert tvm.relu(-1 if {} else 1) >= 0
"""


def verdicts(results):
    return [result["verdict"] for result in results]


@pytest.mark.slow
def test_flakiness_that_capture_missed_is_found_by_a_replay_and_withdraws_earlier_passes(toy):
    bad, good = toy.interpreter("bad", BAD), toy.interpreter("good", GOOD)
    toy.env["DRAWS"] = toy.folder.parent / "draws"
    assert toy.capture(bad, COUNTED.format("run < 3 or run % 4 == 0"), "--no-shrink")["flakiness"] is None
    away = bad.rename(bad.with_name("away"))  # So that no control finds the flakiness at once.
    assert verdicts(toy.replay(good)) == ["passed"]
    assert verdicts(toy.replay(away.rename(bad))) == ["reproduced"]
    bundle = store.load(toy.bundle)
    assert bundle.flakiness == Flakiness(runs=21, failures=5)
    assert [replay.verdict for replay in bundle.replays] == ["unavailable", "reproduced"]
    (again,) = toy.replay(good)
    assert again["verdict"] == "passed" and again["runs"] > 20


def test_capture_without_shrinking_still_looks_for_flakiness(toy):
    toy.env["DRAWS"] = toy.folder.parent / "draws"
    rate = toy.capture(toy.interpreter("bad", BAD), COUNTED.format("run == 0 or run % 2"), "--no-shrink")[
        "flakiness"
    ]
    assert rate == {"runs": 22, "failures": 12}


@pytest.mark.slow
def test_a_bundle_whose_own_copy_never_failed_cannot_pass(toy):
    bad = toy.interpreter("bad", BAD)
    toy.env["DRAWS"] = toy.folder.parent / "draws"
    assert toy.capture(bad, COUNTED.format("run == 0"), "--no-shrink")["flakiness"] is None
    (result,) = toy.replay(bad)
    assert result["verdict"] == "unavailable" and "never shown" in result["detail"] and result["runs"] <= 21


@pytest.mark.slow
def test_a_pass_on_another_system_counts_once_the_failure_is_seen_there(toy):
    bad, good = toy.interpreter("bad", BAD), toy.interpreter("good", GOOD)
    toy.capture(bad, CHECK, "--no-shrink")

    def from_elsewhere(bundle):
        bundle.environment.os = "macOS-14-arm64" if "Windows" in bundle.environment.os else "Windows-11-10.0"
        bundle.confirmation.systems = []

    store.update(toy.bundle, from_elsewhere)
    (result,) = toy.replay(good)
    assert result["verdict"] == "unavailable" and "the failure was seen on" in result["detail"]
    assert "Upgrade" not in " ".join(api.issue(toy.bundle).advice)
    assert verdicts(toy.replay(good, bad)) == ["passed", "reproduced"]


def test_a_pass_with_another_cuda_toolkit_is_in_doubt(captured_without_running):
    from reprokit.bundle.environment import System
    from reprokit.oracle.observations import Observations

    seen = Observations(captured_without_running)
    assert "CUDA 12.8, but the failure was seen on CUDA 13.0" in seen.doubt_about_pass(System(toolkit="12.8"))
    assert seen.doubt_about_pass(System(toolkit="13.0")) is None


@pytest.fixture
def captured_without_running():
    return store.loads(
        "format: 1\nfailure: {kind: exception, stage: cuda-compiler}\nreproducer: {command: [python]}\n"
        "environment: {toolkit: 13.0.88}"
    )


def test_the_shrunk_script_does_not_reproduce_where_the_original_fails_in_another_way(toy):
    toy.capture(toy.interpreter("bad", BAD + "\nREADY = True"), CHECK, "--no-shrink")

    def shrunk_from_a_longer_one(bundle):
        longer = {"k.py": CHECK.replace("assert", "assert tvm.READY, 'not ready'\nassert")}
        bundle.shrink = Shrink(
            original=bundle.reproducer.model_copy(update={"files": longer}), passes_on="0.1"
        )

    store.update(toy.bundle, shrunk_from_a_longer_one)
    other = toy.interpreter("other", BAD + "\nREADY = False")
    (result,) = toy.run("replay", "--trust", "--backend", "venv", "--json", "--tvm", other).json()["results"]
    assert result["verdict"] == "different" and "the shrunk one gave reproduced" in result["notes"][0]


def test_secrets_and_home_folders_stay_out_of_the_bundle(toy):
    home, bad = toy.folder.parent / "someone", toy.interpreter("bad", BAD)
    home.mkdir()
    (toy.folder / "k.py").write_text(CHECK)
    done = toy.run(
        *("capture", "--no-shrink", "--python", bad, "k.py", "--out", home / "x.so"),
        HOME=home,
        TVM_MIRROR="https://user:FAKEpw99@example.invalid/x",
    )
    text = toy.bundle.read_text()
    assert "FAKEpw99" not in text and str(home) not in text and "~/x.so" in text
    assert "secrets in TVM_MIRROR" in done.stdout


@pytest.mark.parametrize("arguments", [["--no-such-option"], ["absent.yaml"], ["--tvm", "a,b"]])
def test_git_is_told_to_stop_when_a_bisect_run_cannot_be_made(toy, arguments):
    assert toy.run("replay", "--bisect-run", *arguments).returncode == 128


def test_git_is_told_to_stop_when_the_system_refuses_something(toy):
    bad = toy.interpreter("bad", BAD)
    toy.capture(bad, CHECK, "--no-shrink")
    options = ("replay", "--bisect-run", "--trust", "--tvm", bad)
    assert toy.run(*options).returncode == 1
    assert toy.run("replay", "--bisect-run", "x" * 5000).returncode == 128


def test_the_issue_agrees_with_its_bisection_and_with_the_api(toy):
    toy.capture(toy.interpreter("bad", BAD), CHECK, "--no-shrink")

    def reported_then_bisected(bundle):
        bundle.failure.partial, bundle.failure.message, bundle.findings = (
            True,
            "CUDA_ERROR_ILLEGAL_ADDRESS",
            [],
        )
        bundle.bisections = [
            Bisection(range="a..b", probes=[Probe(subject="abcdef0123", verdict="reproduced")])
        ]

    store.update(toy.bundle, reported_then_bisected)
    body = toy.run("issue", "--json").json()["body"]
    assert body == api.issue(toy.bundle).body and "not reproduced since" not in body
