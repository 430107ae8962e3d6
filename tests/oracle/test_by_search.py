"""No answer may be wrong, over generated histories. REPROKIT_WORLDS=1000..2000 tries those seeds instead."""

import os
from collections import Counter

import pytest
from oracle.toy_world import InProcess, World, toy_builder

from reprokit.bisect import job
from reprokit.bundle import store
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.run import run_trial
from reprokit.oracle import commits
from reprokit.oracle.experiment import Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.search.repeats import CONFIDENCE
from reprokit.shrink.job import shrink

SEEDS = range(*map(int, os.environ.get("REPROKIT_WORLDS", "0..40").split("..")))


def capture(world, backend, path):
    """One failing run and no more, so that flakiness goes unseen. None if no commit shows the bug alone."""
    clean = sorted(world.bad - world.blind)
    if not clean:
        return None
    runtime = world.runtime(clean[-1])
    reproducer = Reproducer(command=["python", "k.py"], files={"k.py": world.text}, fail_on="MISMATCH")
    while not (failure := run_trial(reproducer, runtime, backend).failure):
        pass
    store.create(path, Bundle(failure=failure, reproducer=reproducer), overwrite=True)
    return runtime


def play(seed, folder, monkeypatch):
    world, path = World(seed), folder / "repro.yaml"
    backend = InProcess(world)
    if not (runtime := capture(world, backend, path)):
        return "no bundle"
    if seed % 4 == 0:
        shrink(path, runtime=runtime, backend=backend, params=["N"])
    world.write_history(folder / str(seed))
    monkeypatch.setattr(commits, "Builder", toy_builder(world))
    for module in (job, commits):
        monkeypatch.setattr(module, "choose_backend", lambda *arguments, **options: backend)
    options = job.BisectOptions(str(folder / str(seed)), trust=True)
    found = job.bisect(path, f"{world.shas[0]}..{world.shas[-1]}", options)

    named = {world.shas.index(sha) for sha in filter(None, [found.culprit, *found.candidates])}
    if found.unchanged or (named and not named & world.changes):
        return "wrong"
    if found.culprit and (found.direction == "regression") != (min(named) in world.bad):
        return "wrong"
    at, oracle = world.dice.randrange(world.size), Oracle(store.load(path), backend)
    answer = oracle.ask(Experiment(None, world.runtime(at))).answer
    if answer is not None and (answer != (at in world.bad) or at in world.lacks_relu):
        return "wrong"
    return "right" if found.culprit else "missed" if world.is_answerable else "unanswerable"


@pytest.mark.slow
def test_no_answer_is_wrong_and_nearly_all_that_can_be_given_are(tmp_path, monkeypatch):
    monkeypatch.setenv("REPROKIT_CACHE", str(tmp_path / "cache"))
    results = {seed: play(seed, tmp_path, monkeypatch) for seed in SEEDS}
    counts = Counter(results.values())
    print(dict(counts), {seed: result for seed, result in results.items() if result in ("wrong", "missed")})
    # Each world makes two claims: a bisection and a replay.
    assert counts["wrong"] <= 2 * len(SEEDS) * (1 - CONFIDENCE)
    assert counts["right"] >= 0.95 * (counts["right"] + counts["missed"]) > 0
